# Evidence names a file in the source of cluster-api-provider-gcp, at the release below.
version: 1
readAt: v1.13.1
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: GCPCluster
  references: &credentials
  - at: credentialsRef.name
    kind: Secret
    namespaceFrom: namespace
    keys: [credentials]
    otherwise: the controller cannot sign in
    evidence: cloud/scope/credentials.go
  facts:
    # HealthCheckSpec in cloud/scope/cluster.go probes 6443, whatever loadBalancerBackendPort says.
    backendPort: >-
      'cluster.x-k8s.io/managed-by' in object.metadata.annotations ? unknown :
      controlPlane.apiPort == 6443 && has(spec.network.loadBalancerBackendPort) ? spec.network.loadBalancerBackendPort : 6443
    backendPortAdvice: >-
      'leave both on 6443, which the health check always probes, and set clusterNetwork.apiServerPort for the port in front'
    zonePattern: "spec.region == '' ? unknown : '^' + spec.region + '-[a-z]'"
    zoneExample: spec.region + '-b'
  needs:
  - at: failureDomains.*
    refuse: "!self.matches(object.zonePattern)"
    message: "{{ self }} is no zone of {{ spec.region }}, so no Machine is placed there; a zone is written like {{ object.zoneExample }}"
    evidence: controllers/gcpcluster_controller.go keeps only the region's zones
  - use: labels
  - when: "!('cluster.x-k8s.io/managed-by' in object.metadata.annotations)"
    refuse: cluster.metadata.name.matches(r'^[0-9]|\.') || size(cluster.metadata.name + '-apiserver-' + spec.region + '-a') > 63
    blame: "[cluster.metadata.name]"
    message: >-
      GCP's resources get names such as {{ cluster.metadata.name }}-apiserver-{{ spec.region }}-a, which must begin with a letter, have
      no dot and fit 63 characters, so the Cluster is never ready; rename it
    evidence: InstanceGroupSpec in cloud/scope/cluster.go
- kind: GCPManagedCluster
  references: *credentials
  needs:
  - evidence: createCluster in cloud/services/container/clusters/reconcile.go; kubernetes-sigs/cluster-api-provider-gcp#1187
    rules:
    - refuse: "!has(spec.network.name) && controlPlane.kind == 'GCPManagedControlPlane'"
      field: network.name
      message: the controller panics without a network.name, so the cluster is not made; name one, such as default
      fix: {value: default}
    - at: network.subnets
      when: has(parent.autoCreateSubnetworks) && !parent.autoCreateSubnetworks
      refuse: "!self.exists(s, s.region != '' && controlPlane.spec.location.startsWith(s.region))"
      message: >-
        the cluster takes the subnet whose region is that of {{ controlPlane.spec.location }}, and none has it, so GKE refuses the
        cluster; set a subnet's region
- kind: GCPMachinePool
  needs:
  - refuse: >-
      size(group.spec.failureDomains) > 1 ||
      size(group.spec.failureDomains) == 0 && infrastructure.kind == 'GCPCluster' && size(infrastructure.spec.failureDomains) != 1
    message: the pool's instance group must lie in one zone, so it is not made; give the MachinePool exactly one of failureDomains
    evidence: InstanceGroupManagerResourceName in cloud/scope/machinepool.go
- kind: GCPMachine
  facts: {idScheme: "'gce'"} # cloud/providerid
  needs:
  - use: labels
  - at: additionalDisks.*
    evidence: instanceAdditionalDiskSpec in cloud/scope/machine.go
    rules:
    - refuse: "!has(self.deviceType)"
      field: deviceType
      message: the controller panics on a disk without a deviceType, so no instance is made; set one, such as pd-standard
      fix: {value: pd-standard}
    - at: encryptionKey
      refuse: "!has(spec.rootDiskEncryptionKey)"
      message: the controller reads the root disk's key for this disk, and panics without one; set rootDiskEncryptionKey too
  - at: onHostMaintenance
    refuse: self == 'Migrate' && (spec.preemptible || spec.provisioningModel == 'Spot') && size(spec.guestAccelerators) == 0
    message: GCP cannot migrate a Spot or preemptible instance, so it refuses each one; use Terminate
    fix: {value: Terminate}
    evidence: InstanceSpec in cloud/scope/machine.go passes both on
  - at: subnet
    refuse: >-
      cel.bind(named, infrastructure.spec.network.subnets.filter(s, s.name == self),
        size(named) > 0 && named.all(s, !(s.region in ['', infrastructure.spec.region])))
    message: the subnet is sought in {{ infrastructure.spec.region }}, and the Cluster makes it in another region, so no instance is made
    evidence: InstanceNetworkInterfaceSpec in cloud/scope/machine.go
  - when: "!has(spec.subnet)"
    refuse: has(infrastructure.spec.network.autoCreateSubnetworks) && !infrastructure.spec.network.autoCreateSubnetworks
    field: subnet
    message: a network without automatic subnets takes no instance that names none, so no Machine is made; set subnet
    evidence: InstanceNetworkInterfaceSpec in cloud/scope/machine.go
- kind: GCPManagedMachinePool
  needs:
  - refuse: controlPlane.spec.enableAutopilot
    message: a cluster with Autopilot is not made while it has a pool; remove the pool, or turn Autopilot off
    evidence: cloud/services/container/clusters/reconcile.go
  - when: controlPlane.spec.location.matches('^[a-z]+-[a-z]+[0-9]+$')
    refuse: "group.replicas % (size(spec.nodeLocations) > 0 ? size(spec.nodeLocations) : 3) != 0"
    blame: "[group.replicas]"
    message: >-
      a regional cluster spreads a pool evenly over {{ size(spec.nodeLocations) > 0 ? size(spec.nodeLocations) : 3 }} zones, so with
      {{ group.replicas }} replicas it is not made; use a multiple of that
    evidence: ManagedMachinePoolPreflightCheck in cloud/services/shared/machinepool.go

rules:
  labels:
  - at: additionalLabels.*
    refuse: (key + self).matches('[A-Z./:@ ]')
    message: GCP's labels take only small letters, digits, hyphens and underscores, so it refuses each instance's disk; rewrite the label
    evidence: InstanceImageSpec in cloud/scope/machine.go passes them on as written
