# Evidence names a file in the source of cluster-api-provider-vsphere, at the release below.
version: 1
readAt: v1.16.1
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: VSphereCluster
  references:
  - &secret
    at: identityRef.name
    where: {kind: [Secret]}
    kind: Secret
    keys: [username, password]
    otherwise: the controller cannot sign in
    evidence: GetCredentials in pkg/identity/identity.go
  - {<<: *secret, where: {kind: [VSphereClusterIdentity]}, kind: VSphereClusterIdentity, keys: null, anyNamespace: true}
  - at: failureDomainSelector
    selector: true
    kind: VSphereDeploymentZone
    anyNamespace: true
    otherwise: the Cluster gets no failure domains
    evidence: reconcileDeploymentZones in controllers/vspherecluster_reconciler.go; kubernetes-sigs/cluster-api-provider-vsphere#2973
  facts: {vip: spec.controlPlaneEndpoint.host}
  needs:
  - at: identityRef
    refuse: self.kind == 'VSphereClusterIdentity' && !has(target(self, 'name').spec.allowedNamespaces)
    field: name
    message: "the identity allows no namespace, so the controller cannot sign in; give it allowedNamespaces, where selector: {} allows all"
    evidence: GetCredentials in pkg/identity/identity.go
  - at: identityRef.name
    when: parent.kind == 'Secret' && object.metadata.namespace != ''
    # Two with one endpoint are taken for alternatives.
    refuse: >-
      peers(object, 'VSphereCluster', 'identityRef.name').exists(other, other.metadata.namespace == object.metadata.namespace &&
        other.spec.identityRef.kind == 'Secret' && other.spec.server == spec.server && other.vip != object.vip)
    message: >-
      another VSphereCluster names this Secret, and only one can own it, so the later one is never ready; give each its own, or share a
      VSphereClusterIdentity
    evidence: reconcileIdentitySecret in controllers/vspherecluster_reconciler.go
  - refuse: object.vip == '' && has(controlPlane.apiPort) && cluster.spec.controlPlaneEndpoint.host == ''
    field: controlPlaneEndpoint
    message: vSphere makes no load balancer, so the control plane waits for an endpoint; set controlPlaneEndpoint
    evidence: controllers/vspherecluster_reconciler.go never sets it
  - at: controlPlaneEndpoint.host
    when: isIP(self)
    refuse: >-
      peers(object, 'VSphereCluster', 'controlPlaneEndpoint.host').exists(other,
        other.spec.server == spec.server && other.spec.controlPlaneEndpoint.port == parent.port)
    message: another Cluster on this vCenter has the same endpoint, so each reaches the other's API servers; give each its own
    evidence: docs/troubleshooting.md, on an address that is in use
  - at: failureDomainSelector
    refuse: >-
      cel.bind(zones, peers(object, 'VSphereDeploymentZone', ''),
        size(zones) > 0 && size(zones) < 32 && zones.all(zone, zone.spec.server != spec.server))
    message: no VSphereDeploymentZone in the workspace has the server {{ spec.server }}, so the Cluster gets no failure domains
    evidence: reconcileDeploymentZones in controllers/vspherecluster_reconciler.go
  - when: "!has(spec.failureDomainSelector) && controlPlane.replicas > 1 && groups.exists(g, g.zone != '')"
    refuse: peers(object, 'VSphereDeploymentZone', '').exists(zone, zone.spec.server == spec.server && zone.spec.controlPlane)
    field: failureDomainSelector
    message: without a failureDomainSelector the control plane is not spread over the zones that the workers use; {} selects them all
    evidence: reconcileDeploymentZones in controllers/vspherecluster_reconciler.go; kubernetes-sigs/cluster-api-provider-vsphere#2317
- kind: VSphereClusterIdentity
  references: [{<<: *secret, at: secretName, where: null, anyNamespace: true}]
- kind: VSphereDeploymentZone
  references:
  - at: failureDomain
    kind: VSphereFailureDomain
    anyNamespace: true
    otherwise: the zone is never ready
    evidence: controllers/vspheredeploymentzone_controller.go
- kind: VSphereMachine
  references:
  - &pool
    at: network.devices.*.addressesFromPools.*.name
    where: {kind: [InClusterIPPool]}
    kind: InClusterIPPool
    group: ipam.cluster.x-k8s.io
    otherwise: the Machines wait for an address
    evidence: controllers/vspherevm_ipaddress_reconciler.go
  - {<<: *pool, where: {kind: [GlobalInClusterIPPool]}, kind: GlobalInClusterIPPool, anyNamespace: true}
  facts:
    idScheme: "'vsphere'" # ProviderIDPrefix in pkg/util/machines.go
    networks: spec.network.devices.filter(d, size(d.addressesFromPools) > 0).map(d, spec.server + '/' + d.networkName)
  needs:
  - at: network.devices.*
    when: "!self.dhcp4 && !self.dhcp6 && size(self.ipAddrs) + size(self.addressesFromPools) == 0 && !self.skipIPAllocation"
    refuse: "!has(infrastructure.spec.failureDomainSelector)"
    message: the device has no DHCP, address or pool, so the VM is never made; set dhcp4, addressesFromPools or skipIPAllocation
    evidence: isWaitingForStaticIPAllocation in controllers/vspherevm_controller.go
  - at: network.devices.*.addressesFromPools.*
    refuse: self.kind.endsWith('InClusterIPPool') && self.apiGroup != 'ipam.cluster.x-k8s.io'
    field: apiGroup
    message: the claim goes to no IPAM provider unless apiGroup is ipam.cluster.x-k8s.io, so the Machines wait for an address
    fix: {value: ipam.cluster.x-k8s.io}
    evidence: controllers/vspherevm_ipaddress_reconciler.go copies the reference, and the IPAM provider filters claims by group and kind
  # Without a named snapshot the files do not show whether the template has one, and so whether the clone is linked.
  - at: diskGiB
    refuse: self > 0 && spec.snapshot != '' && spec.cloneMode in ['', 'linkedClone']
    message: a linked clone keeps the disk of its snapshot, so this size is ignored; set cloneMode to fullClone, or remove diskGiB
    evidence: Clone in pkg/services/govmomi/vcenter/clone.go; aws/eks-anywhere#4210
  - at: numCoresPerSocket
    refuse: self > 0 && spec.numCPUs > 1 && spec.numCPUs % self != 0
    message: "{{ spec.numCPUs }} CPUs do not fill sockets of {{ self }} cores, so vSphere refuses the VM; use a divisor of numCPUs"
    evidence: Clone in pkg/services/govmomi/vcenter/clone.go passes both on
  - at: network.devices.*.macAddr
    refuse: self != '' && group.replicas > 1
    message: each of the {{ group.replicas }} Machines gets the same MAC address, so they cut each other off; remove macAddr
    fix: {remove: true}
    evidence: getNetworkSpecs in pkg/services/govmomi/vcenter/clone.go
  - at: network.devices.*.gateway4
    refuse: parent.addressesFromPools.exists(p, cel.bind(gateway, target(p, 'name').spec.gateway, gateway.contains('.') && gateway != self))
    message: the device's pool has another gateway, so the VM is never configured; remove gateway4
    fix: {remove: true}
    evidence: pkg/services/govmomi/ipam/parse.go
  - in: group
    at: template.spec.failureDomain
    refuse: >-
      peers(machine, 'VSphereFailureDomain', '').exists(domain, domain.metadata.name == self &&
        size(users(domain)) > 0 && users(domain).all(zone, zone.metadata.name != self))
    message: "{{ self }} is a VSphereFailureDomain, and a Machine must name its VSphereDeploymentZone, so no VM is placed there"
    evidence: generateOverrideFunc in pkg/services/vimmachine.go
