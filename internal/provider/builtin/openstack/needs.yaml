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
    otherwise: the controller cannot sign in
    evidence: getCloudFromSecret in pkg/scope/provider.go; kubernetes-sigs/cluster-api-provider-openstack#2264
  - {<<: *secret, where: {type: [ClusterIdentity]}, kind: OpenStackClusterIdentity, keys: null, anyNamespace: true}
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
- kind: OpenStackClusterIdentity
  references: [{<<: *secret, at: secretRef.name, where: null, namespaceFrom: namespace}]
- kind: OpenStackMachine
  references: *identity
  needs:
  - when: size(spec.ports) == 0
    evidence: openStackMachineSpecToOpenStackServerSpec in controllers/openstackmachine_controller.go
    rules:
    - in: infrastructure
      refuse: object.isManaged && !has(spec.network) && size(spec.subnets) + size(spec.managedSubnets) == 0
      field: managedSubnets
      message: the Cluster has no network, so Machines without ports fail for good; give it managedSubnets, a network or subnets
