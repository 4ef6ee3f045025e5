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
- kind: GCPManagedCluster
  references: *credentials
- kind: GCPMachine
  needs:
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
