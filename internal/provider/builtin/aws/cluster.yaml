# AWSCluster, its template and the identities.
version: 1
defaults:
  identityRef:
  - set: {identityRef: {kind: AWSClusterControllerIdentity, name: default}}
  network:
  - use: identityRef
  - evidence: api/v1beta2/defaults.go
    set:
      network.cni:
        cniIngressRules:
        - {description: bgp (calico), protocol: tcp, fromPort: 179, toPort: 179}
        - {description: IP-in-IP (calico), protocol: "4", fromPort: -1, toPort: 65535}
  - when: "!self.bastion.disableIngressRules"
    evidence: v2.11.0 adds IPv6 to SetDefaults_Bastion
    defaults:
    - {releases: "<2.11.0", set: {bastion.allowedCIDRBlocks: [0.0.0.0/0]}}
    - set: {bastion.allowedCIDRBlocks: [0.0.0.0/0, "::/0"]}
  cluster:
  - use: network
    set: {controlPlaneLoadBalancer: {scheme: internet-facing, loadBalancerType: classic}}
  identity:
  - when: "!has(self.metadata.labels)"
    evidence: SetDefaults_Labels
    set: {metadata.labels: {clusterctl.cluster.x-k8s.io/move-hierarchy: ""}}

rules:
  bastion:
  - at: bastion.allowedCIDRBlocks
    evidence: api/v1beta2/bastion.go
    rules:
    - refuse: parent.disableIngressRules && size(self) > 0
      message: cannot be set while disableIngressRules is true
      fix: {remove: true}
    - {at: "*", use: cidr}

  clusterTemplate:
  - immutable: spec
  - {at: spec.template.spec, only: create, rules: [{use: bastion}, {use: sshKeyName}, {at: s3Bucket.presignedURLDuration, use: duration}]}

  cluster:
  - at: spec
    rules:
    - use: bastion
    - use: tags
    - {at: s3Bucket, use: bucket, evidence: api/v1beta2/s3bucket.go}
    - only: create
      rules:
      - use: sshKeyName
      - {at: network, use: clusterNetwork, evidence: validateNetwork}
      - {use: loadBalancers, evidence: validateControlPlaneLBs}
  - {only: update, use: clusterUpdate, evidence: AWSCluster.ValidateUpdate}

  bucket:
  - use: ignitionGate
  - {at: name, refuse: "self == '' || isIP(self)", message: "must be a name, and not an IP address"}
  - {at: presignedURLDuration, use: duration}
  - when: "!has(self.presignedURLDuration)"
    rules:
    - refuse: self.controlPlaneIAMInstanceProfile == ''
      field: controlPlaneIAMInstanceProfile
      message: is required unless presignedURLDuration is set
    - refuse: size(self.nodesIAMInstanceProfiles) == 0
      field: nodesIAMInstanceProfiles
      message: needs a profile unless presignedURLDuration is set
    - {at: nodesIAMInstanceProfiles.*, refuse: "self == ''", message: cannot be empty}

  clusterNetwork:
  - at:
    - vpc.cidrBlock
    - vpc.ipv6.cidrBlock
    - vpc.secondaryCidrBlocks.*.ipv4CidrBlock
    - subnets.*.cidrBlock
    - subnets.*.ipv6CidrBlock
    releases: ">=2.11.0"
    evidence: v2.11.0 adds these to validateNetwork
    use: optionalCIDR
  - releases: "<2.11.0"
    evidence: v2.11.0 takes this out of validateNetwork
    rules:
    - {at: vpc.ipv6, use: onlyForEKS}
    - {at: subnets.*.isIpv6, when: self, use: onlyForEKS}
    - {at: subnets.*.ipv6CidrBlock, when: "self != ''", use: onlyForEKS}
  - {at: nodePortIngressRuleCidrBlocks.*, use: cidr}
  - at: subnets.*.zoneType
    refuse: self != 'availability-zone' && !has(parent.parentZoneName)
    message: needs parentZoneName, the availability zone that the edge zone belongs to
  - at: vpc.ipamPool
    use: ipamPool
    refuse: parent.cidrBlock != ''
    message: cannot be used together with cidrBlock; keep one of them
  - {at: vpc.elasticIpPool, use: elasticIPPool}
  - use: secondaryRanges
  - {at: [additionalControlPlaneIngressRules.*, additionalNodeIngressRules.*], use: ingressRule}
  onlyForEKS:
  - {message: "needs v2.11.0 of the provider, before which only EKS has IPv6"}
  ipamPool:
  - {refuse: "self.id == '' && self.name == ''", field: id, message: "is required, unless the pool has a name"}
  secondaryRanges:
  - at: vpc.secondaryCidrBlocks.*.ipv4CidrBlock
    refuse: self != '' && self == spec.network.vpc.cidrBlock
    message: repeats the VPC's own cidrBlock; list only the other ranges
  ingressRule:
  - refuse: >-
      [self.natGatewaysIPsSource, has(self.cidrBlocks) || has(self.ipv6CidrBlocks),
       has(self.sourceSecurityGroupIds) || has(self.sourceSecurityGroupRoles)].filter(isSet, isSet).size() > 1
    message: "takes one kind of source: CIDR blocks, security groups or natGatewaysIPsSource; write a rule for each"

  loadBalancers:
  - at: [controlPlaneLoadBalancer, secondaryControlPlaneLoadBalancer]
    rules:
    - {at: ingressRules.*, use: ingressRule}
    - at: [targetGroupIPType, additionalListeners.*.targetGroupIPType]
      refuse: self == 'ipv6' && !has(spec.network.vpc.ipv6)
      message: needs a VPC with IPv6; set spec.network.vpc.ipv6
  - at: [controlPlaneLoadBalancer.targetGroupIPType, controlPlaneLoadBalancer.additionalListeners.*.targetGroupIPType]
    refuse: spec.controlPlaneLoadBalancer.loadBalancerType == 'classic'
    message: does not work with a classic load balancer, which is the default; set loadBalancerType to nlb
    fix: {remove: true}
  - at: controlPlaneLoadBalancer
    when: self.loadBalancerType == 'disabled'
    rules:
    - {at: [name, healthCheckProtocol, targetGroupIPType], use: withoutLoadBalancer}
    - {at: [crossZoneLoadBalancing, preserveClientIP, disableHostsRewrite], when: self, use: withoutLoadBalancer}
    - {at: [subnets, additionalSecurityGroups, additionalListeners, ingressRules], when: size(self) > 0, use: withoutLoadBalancer}
  - at: secondaryControlPlaneLoadBalancer
    rules:
    - {refuse: "self.name == ''", field: name, message: is required on the second load balancer}
    - refuse: self.scheme == spec.controlPlaneLoadBalancer.scheme
      field: scheme
      message: must differ from the scheme of controlPlaneLoadBalancer
      fix: {value: "{{ self.scheme == 'internal' ? 'internet-facing' : 'internal' }}"}
    - refuse: "self.loadBalancerType != 'nlb'"
      field: loadBalancerType
      message: must be nlb on the second load balancer
      fix: {value: nlb}
  withoutLoadBalancer:
  - {message: cannot be set while loadBalancerType is disabled, fix: {remove: true}}

  clusterUpdate:
  - at: metadata.annotations.*
    when: key == 'aws.cluster.x-k8s.io/external-resource-tasks-gc'
    refuse: self != '' && !self.split(',').all(task, task in ['load-balancer', 'target-group', 'security-group'])
    message: can list only load-balancer, target-group and security-group, with commas between them
  - at: metadata
    refuse: "'cluster.x-k8s.io/managed-by' in oldSelf.annotations && !('cluster.x-k8s.io/managed-by' in self.annotations)"
    field: annotations
    message: must keep cluster.x-k8s.io/managed-by
  - at: spec
    rules:
    - immutable: region
    - {immutable: [controlPlaneEndpoint, network.vpc.id], onceSet: true}
    - refuse: has(oldSelf.secondaryControlPlaneLoadBalancer) && !has(self.secondaryControlPlaneLoadBalancer)
      field: secondaryControlPlaneLoadBalancer
      message: cannot be removed
    - at: secondaryControlPlaneLoadBalancer.scheme
      refuse: "!has(oldSpec.secondaryControlPlaneLoadBalancer) && self != 'internet-facing'"
      message: must be internet-facing on a load balancer that is added later
    - {at: controlPlaneLoadBalancer, use: loadBalancerUpdate}
    - {at: secondaryControlPlaneLoadBalancer, when: has(oldSpec.secondaryControlPlaneLoadBalancer), use: loadBalancerUpdate}
  loadBalancerUpdate:
  - immutable: [scheme, name, targetGroupIPType]
  - {when: "oldSelf.loadBalancerType != 'classic'", immutable: healthCheckProtocol}
  - {when: "'disabled' in [self.loadBalancerType, oldSelf.loadBalancerType]", immutable: loadBalancerType}

  allowedNamespaces:
  - at: allowedNamespaces
    rules:
    - at: selector
      refuse: "!isLabelSelector(self)"
      message: must be a label selector, with valid keys and values and the operators In, NotIn, Exists or DoesNotExist
    - controller: true
      evidence: isClusterPermittedToUsePrincipal in pkg/cloud/scope/session.go
      when: has(self.list) || has(self.selector.matchLabels) || has(self.selector.matchExpressions)
      refuse: size(self.list) + size(self.selector.matchLabels) + size(self.selector.matchExpressions) == 0
      message: "allows no namespace, since an empty list or selector matches none; `allowedNamespaces: {}` allows all"
      fix: {value: {}}
  controllerIdentity:
  - at: metadata.name
    only: create
    refuse: self != 'default'
    message: must be "default", since a cluster has only one of this kind
    fix: {value: default}
  - {at: spec, use: allowedNamespaces}
  - immutable: spec
  roleIdentity:
  - use: allowedNamespaces
  - refuse: "!has(self.sourceIdentityRef)"
    field: sourceIdentityRef
    message: is required; it names the identity that assumes the role
    fix: {value: {kind: AWSClusterControllerIdentity, name: default}}
  staticIdentity:
  - use: allowedNamespaces
  - immutable: secretRef
