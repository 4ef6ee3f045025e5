# Evidence names a file in the source of cluster-api-provider-proxmox, at the release below.
version: 1
readAt: v0.9.0
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: ProxmoxCluster
  references:
  - at: credentialsRef.name
    kind: Secret
    namespaceFrom: namespace
    keys: [token, secret, url]
    otherwise: the controller cannot sign in
    evidence: pkg/scope/cluster.go
  facts:
    vip: spec.controlPlaneEndpoint.host
    nodeRanges: "[spec.ipv4Config.addresses, spec.ipv6Config.addresses]"
    size: addressCount(addressesWithout(spec.ipv4Config.addresses, spec.ipv4Config.gateway))
    drawn: "has(spec.zoneConfig) ? unknown : sum(groups.filter(g, !g.machine.hasPools).map(g, g.replicas))"
  needs:
  - at: ipv4Config.addresses
    evidence: pkg/kubernetes/ipam/ipam.go makes one InClusterIPPool of them for each Cluster
    rules:
    - refuse: object.drawn > object.size
      message: there are {{ object.size }} addresses for {{ object.drawn }} Machines, so some wait for ever; widen the range
    - refuse: object.drawn == object.size && groups.exists(g, g.surges && g.replicas > 0)
      message: the Machines take all {{ object.size }} addresses, so a rollout waits for ever for its first new Machine; add an address
    # Two with one endpoint are taken for alternatives, and one without any for a sample.
    - refuse: >-
        peers(object, 'ProxmoxCluster', 'ipv4Config.gateway').exists(other, !(other.vip in ['', object.vip]) &&
          other.spec.allowedNodes.exists(n, n in spec.allowedNodes) &&
          other.spec.credentialsRef.name == spec.credentialsRef.name && sharedAddress(self, other.spec.ipv4Config.addresses) != '')
      message: another Cluster on the same hosts hands out some of these addresses too, so two nodes get one; give each its own range
  - at: externalManagedControlPlane
    refuse: self && object.vip == '' && has(controlPlane.apiPort)
    message: the {{ controlPlane.kind }} supplies no endpoint, so the Cluster waits for one for ever; set controlPlaneEndpoint
    evidence: reconcileNormal in internal/controller/proxmoxcluster_controller.go
- kind: ProxmoxMachine
  references:
  - &pool
    at:
    - network.networkDevices.*.ipPoolRef.*.name
    - network.additionalDevices.*.ipv4PoolRef.name
    - network.additionalDevices.*.ipv6PoolRef.name
    where: {kind: [InClusterIPPool]}
    kind: InClusterIPPool
    group: ipam.cluster.x-k8s.io
    otherwise: the Machines wait for an address
    evidence: pkg/kubernetes/ipam/ipam.go
  - {<<: *pool, where: {kind: [GlobalInClusterIPPool]}, kind: GlobalInClusterIPPool, anyNamespace: true}
  facts:
    idScheme: "'proxmox'" # SetProviderID in pkg/scope/machine.go
    hasPools: text(spec.network).contains('IPPool')
    # pkg/cloudinit/metadata.go
    metadataKeys: >-
      ['instance-id', 'local-hostname', 'hostname', 'kubernetes-version'] +
      (spec.metadataSettings.providerIDInjection ? ['provider-id'] : [])
  needs:
  - when: "!spec.checks.skipCloudInitStatus && !spec.checks.skipQemuGuestAgent"
    refuse: bootstrap.format in ['talos', 'ignition']
    field: checks.skipCloudInitStatus
    message: >-
      the controller asks the VM for the status of cloud-init, which the image for this {{ bootstrap.kind }} does not run, so the
      Machines never become ready; set checks.skipCloudInitStatus to true
    fix: {value: true}
    evidence: checkCloudInitStatus in internal/service/vmservice/vm.go; ionos-cloud/cluster-api-provider-proxmox#291
  - at: storage
    when: self in ['local', 'local-lvm', 'local-zfs'] && spec.sourceNode != ''
    refuse: "(size(spec.allowedNodes) > 0 ? spec.allowedNodes : infrastructure.spec.allowedNodes).exists(node, node != spec.sourceNode)"
    message: >-
      Proxmox clones to another node only on shared storage, so Machines that are placed away from {{ spec.sourceNode }} are not made;
      use shared storage, or allow only that node
    caveat: that is unless the storage is marked as shared
    evidence: createVM in internal/service/vmservice/vm.go; ionos-cloud/cluster-api-provider-proxmox#107
  - at: vmIDRange
    refuse: self.end - self.start + 1 < sum(groups.filter(g, g.machine.spec.vmIDRange == self).map(g, g.replicas))
    message: the range has {{ self.end - self.start + 1 }} IDs, fewer than the Machines that draw on it, so some are not made; widen it
    evidence: getNextFreeVMIDfromRange in internal/service/vmservice/vm.go
