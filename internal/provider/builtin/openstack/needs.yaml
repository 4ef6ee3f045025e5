# Evidence names a file in the source of cluster-api-provider-openstack, at the release below.
version: 1
readAt: v0.14.7
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: OpenStackCluster
  references: &identity
  - &secret
    at: identityRef.name
    where: {type: ["", Secret]}
    kind: Secret
    keys: [clouds.yaml]
    entry: {from: cloudName, in: clouds.yaml, under: clouds}
    otherwise: the controller cannot sign in
    evidence: getCloudFromSecret in pkg/scope/provider.go; kubernetes-sigs/cluster-api-provider-openstack#2264
  - {<<: *secret, where: {type: [ClusterIdentity]}, kind: OpenStackClusterIdentity, keys: null, entry: null, anyNamespace: true}
  facts:
    isManaged: "!('cluster.x-k8s.io/managed-by' in object.metadata.annotations)"
    # reconcileControlPlaneEndpoint in controllers/openstackcluster_controller.go; a member has the port of its listener
    backendPort: >-
      !object.isManaged ? unknown : spec.controlPlaneEndpoint.host != '' ?
      (spec.apiServerLoadBalancer.enabled ? spec.controlPlaneEndpoint.port : unknown) : has(spec.apiServerPort) ? spec.apiServerPort : 6443
    backendPortAdvice: "'set the same port in apiServerPort of the OpenStackCluster and on the API servers'"
    forwardedPorts: "object.isManaged && spec.apiServerLoadBalancer.enabled ? spec.apiServerLoadBalancer.additionalPorts : unknown"
    forwardedPortsAdvice: "'add it to apiServerLoadBalancer.additionalPorts'"
    # generateDesiredSecGroups in pkg/cloud/services/networking/securitygroups.go
    isShut: >-
      object.isManaged && has(spec.managedSecurityGroups) && !spec.managedSecurityGroups.allowAllInClusterTraffic &&
      size(controlPlane.machine.spec.securityGroups) + size(controlPlane.machine.spec.ports) == 0
    closedPorts: >-
      controlPlane.joinPorts.filter(port, object.isShut && !(port in spec.apiServerLoadBalancer.additionalPorts) &&
        !(spec.managedSecurityGroups.allNodesSecurityGroupRules + spec.managedSecurityGroups.controlPlaneNodesSecurityGroupRules).exists(r,
          r.portRangeMax == 0 || r.portRangeMin <= port && port <= r.portRangeMax))
    closedPortsAdvice: "'open it in managedSecurityGroups.controlPlaneNodesSecurityGroupRules'"
    nodeRanges: spec.managedSubnets.map(subnet, subnet.cidr)
  needs:
  - at: [disableAPIServerFloatingIP, disableExternalNetwork]
    when: self && object.isManaged && has(controlPlane.apiPort)
    refuse: "!spec.apiServerLoadBalancer.enabled && spec.controlPlaneEndpoint.host == '' && !has(spec.apiServerFixedIP)"
    message: >-
      without a floating IP the Cluster has no endpoint, so it is never ready; enable apiServerLoadBalancer, or set apiServerFixedIP
      or controlPlaneEndpoint
    evidence: reconcileControlPlaneEndpoint in controllers/openstackcluster_controller.go
  - at: managedSecurityGroups
    refuse: >-
      size(self.allNodesSecurityGroupRules) + size(self.workerNodesSecurityGroupRules) + size(self.controlPlaneNodesSecurityGroupRules) == 0
      && object.isShut && size(groups) > 1
    message: >-
      the managed groups have no rule for a CNI, so Pods on different nodes cannot reach each other; add allNodesSecurityGroupRules,
      or set allowAllInClusterTraffic
    evidence: pkg/cloud/services/networking/securitygroups_rules.go
  - at: [managedSecurityGroups.allNodesSecurityGroupRules.*.remoteManagedGroups.*]
    refuse: self == 'bastion' && (!has(spec.bastion) || has(spec.bastion.enabled) && !spec.bastion.enabled)
    message: there is no group for a bastion while none is enabled, so the security groups are never ready; remove it
    evidence: validateRemoteManagedGroups in pkg/cloud/services/networking/securitygroups.go
  - at: managedSecurityGroups
    when: size(cluster.spec.clusterNetwork.pods.cidrBlocks) > 0 && cluster.spec.clusterNetwork.pods.cidrBlocks.all(b, b.contains(':'))
    refuse: "!text(self).contains('IPv6') && size(controlPlane.machine.spec.securityGroups) + size(controlPlane.machine.spec.ports) == 0"
    message: >-
      the managed groups let in only IPv4, even with allowAllInClusterTraffic, so the nodes of an IPv6 Cluster cannot reach each other;
      add allNodesSecurityGroupRules with etherType: IPv6
    evidence: pkg/cloud/services/networking/securitygroups_rules.go; kubernetes-sigs/cluster-api-provider-openstack#2538
  - at: apiServerLoadBalancer.allowedCIDRs
    refuse: size(self) > 0 && parent.enabled && parent.provider == 'ovn'
    message: the controller skips allowedCIDRs for the ovn provider, so the API server is open to every address; use amphora
    evidence: IsOctaviaFeatureSupported in pkg/utils/openstack
  - at: managedSubnets.*
    refuse: isCIDR(self.cidr) && size(addressesWithout(self.allocationPools.map(pool, [pool.start, pool.end]), self.cidr)) > 0
    field: allocationPools
    message: an allocation pool reaches outside {{ self.cidr }}, so Neutron refuses the subnet; keep the pools inside it
    evidence: createSubnet in pkg/cloud/services/networking/network.go
- kind: OpenStackClusterIdentity
  references: [{<<: *secret, at: secretRef.name, where: null, namespaceFrom: namespace}]
- kind: OpenStackMachine
  references: *identity
  facts: {idScheme: "'openstack'"} # reconcileMachineState in controllers/openstackmachine_controller.go
  needs:
  - at: identityRef.region
    refuse: self != '' && text(bootstrap.spec).contains('openstack:///')
    message: >-
      the Machines' provider IDs begin with openstack://{{ self }}/, and the kubelets' have no region, so no Machine finds its node; put
      the region in both, or in neither
    evidence: reconcileMachineState in controllers/openstackmachine_controller.go; k0rdent/kcm#1077
  - at: ports.*.fixedIPs.*.ipAddress
    refuse: self != '' && group.replicas > 1
    message: each of the {{ group.replicas }} Machines asks for {{ self }}, so only one gets its port; name only the subnet
    evidence: EnsurePort in pkg/cloud/services/networking/port.go
  - in: bootstrap
    when: group.metadata.name.contains('.') && !has(group.spec.machineNaming) && !has(group.spec.machineNamingStrategy)
    refuse: text(spec).contains('cloud-provider') && !text(spec).matches('(?i)provider-?id')
    message: >-
      the servers are named after {{ group.metadata.name }}, and their host names lose its dots, so the cloud controller finds no server
      for a node; give the kubelet a provider-id, or use a name without dots
    evidence: kubernetes-sigs/cluster-api-provider-openstack#1547
  - when: size(spec.ports) == 0 && size(infrastructure.spec.managedSubnets) > 0
    refuse: infrastructure.spec.disablePortSecurity && (has(infrastructure.spec.managedSecurityGroups) || size(spec.securityGroups) > 0)
    blame: "[infrastructure.spec.disablePortSecurity]"
    message: >-
      Neutron refuses security groups on a network without port security, so no Machine gets a port; remove the groups, or
      disablePortSecurity
    evidence: openStackMachineSpecToOpenStackServerSpec reads only a port's own setting; kubernetes-sigs/cluster-api-provider-openstack#913
  - when: size(spec.ports) == 0
    evidence: openStackMachineSpecToOpenStackServerSpec in controllers/openstackmachine_controller.go
    rules:
    - in: infrastructure
      refuse: object.isManaged && !has(spec.network) && size(spec.subnets) + size(spec.managedSubnets) == 0
      field: managedSubnets
      message: the Cluster has no network, so Machines without ports fail for good; give it managedSubnets, a network or subnets
