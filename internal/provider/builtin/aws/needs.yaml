# Evidence names a file in the source of cluster-api-provider-aws, at the release below.
version: 1
readAt: v2.11.1
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: AWSCluster
  references: &identities
  - &identity
    at: [identityRef.name]
    where: {kind: [AWSClusterRoleIdentity]}
    kind: AWSClusterRoleIdentity
    group: infrastructure.cluster.x-k8s.io
    anyNamespace: true
    otherwise: the controller cannot sign in
    evidence: buildProvidersForRef in pkg/cloud/scope/session.go
  - {<<: *identity, where: {kind: [AWSClusterStaticIdentity]}, kind: AWSClusterStaticIdentity}
  facts:
    isManaged: "!('cluster.x-k8s.io/managed-by' in object.metadata.annotations)"
    # pkg/cloud/services/elb/loadbalancer.go
    backendPort: "object.isManaged && spec.controlPlaneLoadBalancer.loadBalancerType != 'disabled' ? 6443 : unknown"
    backendPortAdvice: "'leave the API servers on 6443, and set clusterNetwork.apiServerPort for the port in front'"
    forwardedPorts: >-
      !object.isManaged || spec.controlPlaneLoadBalancer.loadBalancerType == 'disabled' || has(spec.secondaryControlPlaneLoadBalancer) ?
      unknown : spec.controlPlaneLoadBalancer.additionalListeners.map(listener, listener.port)
    forwardedPortsAdvice: "'add it to controlPlaneLoadBalancer.additionalListeners, with loadBalancerType: nlb'"
    # getSecurityGroupIngressRules in pkg/cloud/services/securitygroup/securitygroups.go; k0rdent/kcm#159
    closedPorts: >-
      controlPlane.joinPorts.filter(port, object.isManaged && size(spec.network.securityGroupOverrides) == 0 &&
        size(controlPlane.machine.spec.additionalSecurityGroups) + size(controlPlane.machine.spec.securityGroupOverrides) == 0 &&
        !spec.controlPlaneLoadBalancer.additionalListeners.exists(listener, listener.port == port) &&
        !(spec.network.additionalControlPlaneIngressRules + spec.network.cni.cniIngressRules).exists(rule,
          rule.protocol == '-1' || rule.protocol == 'tcp' && rule.fromPort <= port && port <= rule.toPort))
    closedPortsAdvice: "'open it in network.additionalControlPlaneIngressRules'"
    region: spec.region
    subnets: spec.network.subnets
    zonePattern: &zonePattern "object.region == '' ? unknown : '^' + object.region + '([a-z]|-.+)$'"
    zoneExample: &zoneExample object.region + 'a'
  needs:
  - use: identity
  - when: object.isManaged
    use: network
  - at: controlPlaneLoadBalancer.loadBalancerType
    when: self in ['nlb', 'alb', 'elb'] && object.isManaged
    refuse: >-
      cel.bind(port, cluster.spec.clusterNetwork.apiServerPort,
        !(port in [0, 6443]) && !parent.additionalListeners.exists(listener, listener.port == port))
    blame: "[cluster.spec.clusterNetwork.apiServerPort]"
    message: >-
      a load balancer of type {{ self }} listens on 6443 whatever apiServerPort says, so the endpoint is never reached;
      remove apiServerPort
    evidence: getAPIServerLBSpec in pkg/cloud/services/elb/loadbalancer.go
- kind: AWSManagedControlPlane
  group: controlplane.cluster.x-k8s.io
  references: *identities
  facts: {region: spec.region, workers: "'a NodeadmConfigTemplate'", zonePattern: *zonePattern, zoneExample: *zoneExample}
  needs:
  - use: identity
  - use: network
  - at: endpointAccess.public
    refuse: "!self && !parent.private"
    message: private access is off by default, and EKS needs one of the two, so the cluster is not made; set private to true
    evidence: makeVpcConfig in pkg/cloud/services/eks/cluster.go
  - when: spec.network.vpc.id == '' && !has(spec.network.vpc.ipamPool)
    refuse: >-
      sharedAddress(cluster.spec.clusterNetwork.services.cidrBlocks,
        spec.network.vpc.cidrBlock == '' ? '10.0.0.0/16' : spec.network.vpc.cidrBlock) != ''
    blame: "[cluster.spec.clusterNetwork.services.cidrBlocks[0]]"
    message: >-
      the service network overlaps the VPC, 10.0.0.0/16 unless vpc.cidrBlock gives another, so EKS refuses the cluster; move one of them
    evidence: makeKubernetesNetworkConfig in pkg/cloud/services/eks/cluster.go
  - evidence: makeVpcConfig in pkg/cloud/services/eks/cluster.go
    rules:
    - at: network.subnets
      refuse: size(self) == 1 || size(self) > 1 && self.all(s, s.availabilityZone != '' && s.availabilityZone == self[0].availabilityZone)
      message: EKS needs subnets in at least two zones, so the cluster is not made; add one in another zone
    - at: network.vpc.availabilityZoneUsageLimit
      refuse: self == 1 && size(spec.network.subnets) == 0
      message: EKS needs subnets in at least two zones, so the cluster is not made; raise the limit to 2
      fix: {value: 2}
- kind: AWSManagedCluster
  facts: {region: controlPlane.region, subnets: controlPlane.spec.network.subnets, zonePattern: *zonePattern, zoneExample: *zoneExample}
- kind: AWSClusterRoleIdentity
  references:
  - {<<: *identity, at: [sourceIdentityRef.name]}
  - {<<: *identity, at: [sourceIdentityRef.name], where: {kind: [AWSClusterStaticIdentity]}, kind: AWSClusterStaticIdentity}
- kind: AWSClusterStaticIdentity
  references:
  - at: secretRef
    kind: Secret
    anyNamespace: true
    keys: [AccessKeyID, SecretAccessKey]
    otherwise: the controller cannot sign in
    evidence: pkg/cloud/identity/identity.go

- kind: AWSMachine
  facts: {idScheme: "'aws'"} # SetProviderID in pkg/cloud/scope/machine.go
  needs:
  - {at: [rootVolume, nonRootVolumes.*], use: volume}
  - at: networkInterfaces
    refuse: size(self) > 0 && group.replicas > 1
    message: an interface attaches to one instance, so only one of the {{ group.replicas }} Machines is made; remove networkInterfaces
    evidence: runInstance in pkg/cloud/services/ec2/instances.go
  - when: "!spec.cloudInit.insecureSkipSecretsManager && !has(spec.ignition)"
    evidence: UseSecretsManager in pkg/cloud/scope/machine.go; rancher/turtles#2371
    rules:
    - refuse: bootstrap.format in ['nodeadm', 'talos']
      field: cloudInit.insecureSkipSecretsManager
      message: >-
        the user data stays in Secrets Manager, from which the image for the {{ bootstrap.kind }} cannot fetch it, so the instances run
        and never join; set cloudInit.insecureSkipSecretsManager to true
      fix: {value: true}
    # Machines whose Cluster is not in sight may be a fragment, to which another layer adds the account's profile.
    - refuse: spec.iamInstanceProfile == '' && bootstrap.format == 'cloud-config' && infrastructure.kind != ''
      field: iamInstanceProfile
      message: an instance without an iamInstanceProfile cannot fetch its user data from Secrets Manager, so it never joins; give it one
  - when: "has(spec.ignition) ? spec.ignition.storageType != 'UnencryptedUserData' : bootstrap.format == 'ignition'"
    evidence: resolveUserData in controllers/awsmachine_controller.go
    rules:
    - refuse: infrastructure.kind == 'AWSCluster' && !has(infrastructure.spec.s3Bucket)
      field: ignition
      message: >-
        Ignition's user data goes to the Cluster's bucket, and the AWSCluster has no s3Bucket, so no instance is made; add one,
        or set ignition.storageType to UnencryptedUserData
    - at: ignition
      refuse: bootstrap.format == 'cloud-config'
      message: "the machine boots with Ignition, which cannot read the {{ bootstrap.kind }}'s cloud-config; set its format to ignition"
  - when: "!has(spec.ami.id)"
    evidence: CreateInstance in pkg/cloud/services/ec2/instances.go; docs/book/src/topics/eks/creating-a-cluster.md
    rules:
    - refuse: group.version == ''
      field: ami
      message: the image is looked up by the Machines' version, and they have none, so no instance is made; set a version, or ami.id
    - when: spec.imageLookupFormat + spec.imageLookupOrg + spec.imageLookupBaseOS == '' && has(bootstrap.readsAL2023)
      refuse: >-
        bootstrap.readsAL2023 != spec.ami.eksLookupType.contains('2023') &&
        controlPlane.spec.imageLookupFormat + controlPlane.spec.imageLookupOrg + controlPlane.spec.imageLookupBaseOS == ''
      field: ami.eksLookupType
      message: >-
        Amazon Linux 2023 boots only from a NodeadmConfig, and Amazon Linux 2, the default, only from an EKSConfig, so with this
        {{ bootstrap.kind }} the instances never join; make ami.eksLookupType and the bootstrap kind agree
    - refuse: >-
        bootstrap.kind == 'EKSConfig' && !spec.ami.eksLookupType.contains('2023') && spec.imageLookupFormat + spec.imageLookupOrg == '' &&
        compareVersions(group.version, '1.33.0') >= 0 && isVersion(group.version)
      field: ami.eksLookupType
      message: &noAL2 >-
        there is no Amazon Linux 2 image for Kubernetes {{ group.version }}, so no node is made; move to Amazon Linux 2023
  - when: "!has(spec.subnet) && size(infrastructure.subnets) > 0 && infrastructure.subnets.all(s, s.cidrBlock != '' && has(s.isPublic))"
    evidence: findSubnet in pkg/cloud/services/ec2/instances.go; kubernetes-sigs/cluster-api-provider-aws#2653 and #5378
    refuse: >-
      infrastructure.kind == 'AWSCluster' && infrastructure.spec.network.vpc.id == '' &&
      !infrastructure.subnets.exists(s, s.isPublic == spec.publicIP && (group.zone == '' || s.availabilityZone in ['', group.zone]))
    field: publicIP
    message: >-
      the Cluster has no {{ spec.publicIP ? 'public' : 'private' }} subnet{{ group.zone == '' ? '' : ' in ' + group.zone }}, so no
      instance is made; add one, or change publicIP or the failure domain
  - at: subnet.id
    evidence: findSubnet in pkg/cloud/services/ec2/instances.go; kubernetes-sigs/cluster-api-provider-aws#1838
    refuse: group.zone != '' && infrastructure.subnets.exists(s, self in [s.id, s.resourceID] && !(s.availabilityZone in ['', group.zone]))
    message: the subnet lies outside {{ group.zone }}, the Machines' failure domain, so no instance is made; make them agree
- kind: AWSMachinePool
  needs:
  - {at: [awsLaunchTemplate.rootVolume, awsLaunchTemplate.nonRootVolumes.*], use: volume}
  - use: poolZones
  - refuse: >-
      has(group.spec.replicas) && (group.replicas < spec.minSize || group.replicas > spec.maxSize) &&
      !('cluster.x-k8s.io/replicas-managed-by' in group.metadata.annotations)
    blame: "[group.replicas]"
    message: >-
      {{ group.replicas }} replicas lie outside the AWSMachinePool's {{ spec.minSize }} to {{ spec.maxSize }}, so its Auto Scaling group
      is not made; change one of them
    evidence: CreateASG in pkg/cloud/services/autoscaling/autoscalinggroup.go
- kind: AWSManagedMachinePool
  needs:
  - {at: [awsLaunchTemplate.rootVolume, awsLaunchTemplate.nonRootVolumes.*], use: volume}
  - evidence: createNodegroup in pkg/cloud/services/eks/nodegroup.go passes both on
    rules:
    - at: remoteAccess
      refuse: has(spec.awsLaunchTemplate)
      message: EKS takes no remoteAccess beside a launch template, so no node group is made; use awsLaunchTemplate.sshKeyName
    - at: instanceType
      refuse: self.matches(r'^(a1|[a-z]+[0-9]+g[a-z]*)\.') && spec.amiType.contains('x86_64')
      message: "{{ self }} has an Arm processor, and the amiType is {{ spec.amiType }}, so no node group is made; use an ARM_64 type"
  - use: poolZones
  - refuse: controlPlane.kind != 'AWSManagedControlPlane'
    message: a node group needs an EKS control plane, so none is made for the {{ controlPlane.kind }}; use an AWSMachinePool
    evidence: exp/controllers/awsmanagedmachinepool_controller.go
  - at: scaling
    evidence: scalingConfig in pkg/cloud/services/eks/nodegroup.go
    rules:
    - refuse: has(self.maxSize) && !has(self.minSize)
      field: minSize
      message: the controller panics on a maxSize without a minSize, so no node group is made; set both
    - when: has(self.maxSize) && has(group.spec.replicas) && !('cluster.x-k8s.io/replicas-managed-by' in group.metadata.annotations)
      refuse: group.replicas < self.minSize || group.replicas > self.maxSize
      blame: "[group.replicas]"
      message: >-
        {{ group.replicas }} replicas lie outside the AWSManagedMachinePool's {{ self.minSize }} to {{ self.maxSize }}, so EKS refuses
        the node group; change one of them
  - at: amiType
    when: self.startsWith('AL2_') && !has(spec.awsLaunchTemplate) && isVersion(group.version)
    refuse: compareVersions(group.version, '1.33.0') >= 0
    message: *noAL2
    evidence: docs/book/src/topics/eks/cluster-upgrades.md
# bootstrap/eks/controllers wait for an AWSManagedControlPlane.
- kind: EKSConfig
  group: bootstrap.cluster.x-k8s.io
  facts: {format: "'cloud-config'", joins: "['AWSManagedControlPlane']", readsAL2023: "false"}
- kind: NodeadmConfig
  group: bootstrap.cluster.x-k8s.io
  facts: {format: "'nodeadm'", joins: "['AWSManagedControlPlane']", readsAL2023: "true"}

rules:
  volume:
  - at: iops
    refuse: self > 0 && parent.type in ['gp2', 'st1', 'sc1', 'standard']
    message: EC2 takes no iops for a volume of type {{ parent.type }}, so no instance is made; use gp3, or remove iops
    evidence: volumeToBlockDeviceMapping in pkg/cloud/services/ec2/instances.go
  identity:
  - at: identityRef
    when: self.kind != 'AWSClusterControllerIdentity'
    field: name
    refuse: >-
      cel.bind(identity, target(self, 'name').spec, !has(identity.allowedNamespaces) ||
        size(identity.allowedNamespaces.list) > 0 && object.metadata.namespace != '' &&
        size(identity.allowedNamespaces.selector.matchLabels) + size(identity.allowedNamespaces.selector.matchExpressions) == 0 &&
        !(object.metadata.namespace in identity.allowedNamespaces.list))
    message: >-
      the identity does not allow this namespace, so the controller makes nothing; list it in allowedNamespaces, where {} allows all
    evidence: isClusterPermittedToUsePrincipal in pkg/cloud/scope/session.go
  poolZones:
  - at: availabilityZones.*
    refuse: "!self.matches(infrastructure.zonePattern)"
    message: >-
      {{ self }} is no zone of {{ infrastructure.region }}, so the controller finds no subnet and makes no instances; a zone is written
      like {{ infrastructure.zoneExample }}
    evidence: getSubnetsForAZs in pkg/cloud/scope/shared.go; kubernetes-sigs/cluster-api-provider-aws#3934
  - at: availabilityZones.*
    when: self.matches(infrastructure.zonePattern) && !has(spec.subnets) && !has(spec.subnetIDs)
    refuse: size(infrastructure.subnets) > 0 && !infrastructure.subnets.exists(s, s.availabilityZone in ['', self])
    message: the Cluster has no subnet in {{ self }}, so the pool gets no instances; add one, or remove the zone
    evidence: getSubnetsForAZs in pkg/cloud/scope/shared.go; kubernetes-sigs/cluster-api-provider-aws#2145
  network:
  - at: network.vpc.id
    refuse: self != '' && size(spec.network.subnets) == 0 && size(parent.tags) == 0
    message: a VPC that exists already needs its subnets listed, or the network is never ready; add network.subnets
    evidence: reconcileSubnets in pkg/cloud/services/network/subnets.go
  - at: network.subnets.*.availabilityZone
    refuse: self != '' && !self.matches(object.zonePattern)
    message: "{{ self }} is no zone of {{ spec.region }}, so the subnet cannot be made; a zone is written like {{ object.zoneExample }}"
    evidence: createSubnet in pkg/cloud/services/network/subnets.go
  - at: network.subnets
    when: spec.network.vpc.id == '' && size(self) > 0
    evidence: reconcileSubnets in pkg/cloud/services/network/subnets.go
    rules:
    - refuse: "!self.exists(s, s.isPublic)"
      message: a VPC that the provider makes needs a public subnet, or the network is never ready; set isPublic on one
    - at: "*.cidrBlock"
      when: isCIDR(self) && !has(spec.network.vpc.ipamPool)
      rules:
      - refuse: >-
          size(spec.network.vpc.secondaryCidrBlocks) == 0 && !has(spec.secondaryCidrBlock) &&
          size(addressesWithout(self, spec.network.vpc.cidrBlock == '' ? '10.0.0.0/16' : spec.network.vpc.cidrBlock)) > 0
        message: "{{ self }} lies outside the VPC's range, 10.0.0.0/16 unless vpc.cidrBlock gives another, so AWS refuses the subnet"
      - refuse: spec.network.subnets.filter(s, sharedAddress(self, s.cidrBlock) != '').size() > 1
        message: "{{ self }} overlaps another subnet, so AWS refuses one of them; give each a range of its own"
    - at: "*.availabilityZone"
      when: "!parent.isPublic && self.matches('[0-9][a-z]$') && spec.network.subnets.exists(s, s.isPublic)"
      refuse: "!spec.network.subnets.exists(s, s.isPublic && s.availabilityZone in ['', self])"
      message: a private subnet needs a NAT gateway in its own zone, or the network is never ready; add a public subnet in {{ self }}
      evidence: getNatGatewayForSubnet in pkg/cloud/services/network/natgateways.go
