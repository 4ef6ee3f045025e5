# The EKS control plane, its node groups and its Fargate profiles.
version: 1
defaults:
  # A name that would be too long is hashed.
  eks:
  - use: network
    evidence: GenerateEKSName in pkg/eks/eks.go
    set:
      eksClusterName: >-
        {{ cel.bind(m, object.metadata, m.namespace != '' && size(m.namespace + m.name) < 99 ?
        m.namespace + '_' + m.name.replace('.', '_') : unknown) }}
    overwrite: {bootstrapSelfManagedAddons: true}
  nodeGroup:
  - set:
      eksNodegroupName: >-
        {{ cel.bind(m, object.metadata, m.namespace != '' && size(m.namespace + m.name) < 63 ?
        m.namespace + '_' + m.name.replace('.', '_') : unknown) }}
      updateConfig: {maxUnavailable: 1}
  fargate:
  - set:
      spec.profileName: >-
        {{ cel.bind(m, object.metadata, m.namespace != '' && size(m.namespace + m.name) < 99 ?
        m.namespace + '_' + m.name.replace('.', '_') : unknown) }}
    overwrite: {metadata.labels."cluster.x-k8s.io/cluster-name": "{{ spec.clusterName }}"}

rules:
  eks:
  - use: eksOrTemplate
  - {immutable: eksClusterName}
  - at: accessConfig.bootstrapClusterCreatorAdminPermissions
    only: create
    releases: ">=2.10.0"
    evidence: validateAccessConfigCreate, new in v2.10.0
    refuse: "!self && parent.authenticationMode == 'config_map'"
    message: must be true while authenticationMode is config_map, which is the default
    fix: {value: true}
  - only: update
    when: has(oldSelf.accessConfig)
    releases: ">=2.10.0"
    evidence: validateAccessConfigUpdate, new in v2.10.0
    rules:
    - {refuse: "!has(self.accessConfig)", field: accessConfig, message: cannot be removed}
    - at: accessConfig.authenticationMode
      refuse: self != oldSelf && (oldSelf == 'api' || self == 'config_map')
      message: cannot go back from {{ oldSelf }}; the order is config_map, api_and_config_map, api
  - at: accessEntries
    releases: ">=2.11.0"
    evidence: validateAccessEntries, new in v2.11.0
    rules:
    - refuse: size(self) > 0 && !(spec.accessConfig.authenticationMode in ['api', 'api_and_config_map'])
      message: needs accessConfig.authenticationMode to be api or api_and_config_map
    - at: ["*.kubernetesGroups", "*.accessPolicies"]
      refuse: size(self) > 0 && parent.type in ['ec2_linux', 'ec2_windows']
      message: cannot be set on an entry of type {{ parent.type }}
      fix: {remove: true}
    - at: "*.accessPolicies.*.accessScope"
      refuse: self.type == 'namespace' && size(self.namespaces) == 0
      field: namespaces
      message: needs a namespace, since the type is namespace

  eksOrTemplate:
  - use: bastion
  - use: tags
  - {at: version, use: eksVersion, evidence: validateEKSVersion and validateEKSAddons}
  - when: has(self.network.vpc.ipv6) && has(self.version)
    evidence: validateEKSAddons
    rules:
    - {refuse: size(self.addons) == 0, field: addons, message: "must be listed in a cluster with IPv6, with vpc-cni among them"}
    - at: addons.*.version
      refuse: parent.name == 'vpc-cni' && (!isVersion(self) || compareVersions(self.split('-')[0], '1.10.2') < 0)
      message: must be v1.10.2 or later in a cluster with IPv6
  - {at: iamAuthenticatorConfig, use: iamMappings, evidence: controlplane/eks/api/v1beta2/validate.go}
  - at: secondaryCidrBlock
    evidence: validateSecondaryCIDR
    refuse: >-
      !isCIDR(self) || !self.matches('/(1[6-9]|2[0-8])$') || !inRange(self, '100.64.0.0/10') && !inRange(self, '198.19.0.0/16')
    message: must be a range from /16 to /28 inside 100.64.0.0/10 or 198.19.0.0/16
  - at: vpcCni.disable
    refuse: self && spec.addons.exists(addon, addon.name == 'vpc-cni')
    message: contradicts the vpc-cni addon; keep one of them
    fix: {remove: true}
  - at: kubeProxy.disable
    refuse: self && spec.addons.exists(addon, addon.name == 'kube-proxy')
    message: contradicts the kube-proxy addon; keep one of them
    fix: {remove: true}
  - at: restrictPrivateSubnets
    when: self && spec.network.vpc.id != ''
    refuse: >-
      !spec.network.vpc.tags.exists(tag, spec.network.vpc.tags[tag] == 'owned' && tag ==
        'sigs.k8s.io/cluster-api-provider-aws/cluster/' + (object.kind.endsWith('Template') ? '' : spec.eksClusterName)) &&
      !spec.network.subnets.exists(subnet, !subnet.isPublic && subnet.zoneType in ['', 'availability-zone'])
    message: needs a private subnet in spec.network.subnets, since the VPC is your own
  - at: network.vpc.privateDnsHostnameTypeOnLaunch
    refuse: has(parent.ipv6) && self != 'resource-name'
    message: must be resource-name in a VPC with IPv6
    fix: {value: resource-name}
  - {only: create, use: eksNetwork, evidence: validateNetwork}
  - only: update
    rules:
    - immutable: region
    - {refuse: "has(oldSelf.encryptionConfig) && !has(self.encryptionConfig)", field: encryptionConfig, message: cannot be removed}
    - {at: encryptionConfig.provider, immutable: ., onceSet: true}
    - refuse: has(oldSelf.network.vpc.ipv6) != has(self.network.vpc.ipv6)
      field: network.vpc.ipv6
      message: cannot be added or removed, since a cluster keeps its IP family

  eksVersion:
  - only: update
    when: isVersion(self) && isVersion(oldSelf)
    refuse: >-
      cel.bind(is, self.split('.'), cel.bind(was, oldSelf.split('.'),
        compareVersions(is[0] + '.0', was[0] + '.0') < 0 || compareVersions('0.' + is[1], '0.' + was[1]) < 0))
    message: is older than {{ oldSelf }}, and EKS cannot go back to an earlier minor version
  - {refuse: "size(spec.addons) > 0 && compareVersions(self, '1.18') < 0", message: "is too old for addons, which need v1.18"}
  - {refuse: "has(spec.network.vpc.ipv6) && compareVersions(self, '1.21') < 0", message: "is too old for IPv6, which needs v1.21"}
  iamMappings:
  - at: [mapRoles.*, mapUsers.*]
    rules:
    - {refuse: "self.username.trim() == ''", field: username, message: cannot be empty}
    - {refuse: size(self.groups) == 0, field: groups, message: needs a Kubernetes group}
  - at: mapRoles.*
    refuse: "!self.rolearn.matches('^arn:([^:]*:){4}.*role/')"
    field: rolearn
    message: must be the ARN of a role, such as arn:aws:iam::111122223333:role/admin
  - at: mapUsers.*
    refuse: "!self.userarn.matches('^arn:([^:]*:){4}.*user/')"
    field: userarn
    message: must be the ARN of a user, such as arn:aws:iam::111122223333:user/admin
  eksNetwork:
  - {at: network, use: secondaryRanges}
  - at: secondaryCidrBlock
    rules:
    - {refuse: self == spec.network.vpc.cidrBlock, message: must differ from the VPC's own cidrBlock}
    - refuse: cel.bind(listed, spec.network.vpc.secondaryCidrBlocks, size(listed) > 0 && !listed.exists(one, one.ipv4CidrBlock == self))
      message: must also be listed in network.vpc.secondaryCidrBlocks
  - at: network.vpc.ipv6
    rules:
    - {at: cidrBlock, refuse: "self != '' && parent.poolId == ''", message: needs the poolId that it is taken from}
    - at: ipamPool
      use: ipamPool
      refuse: parent.poolId != '' || parent.cidrBlock != ''
      message: cannot be used together with poolId or cidrBlock

  nodeGroup:
  - use: tags
  - use: lifecycleHooks
  - {at: [scaling.minSize, scaling.maxSize], refuse: self < 0, message: cannot be negative}
  - {at: scaling.maxSize, refuse: self < parent.minSize, message: "must be at least minSize, which is {{ parent.minSize }}"}
  - at: updateConfig
    refuse: has(self.maxUnavailable) == has(self.maxUnavailablePercentage)
    message: takes exactly one of maxUnavailable and maxUnavailablePercentage
  - at: remoteAccess.sourceSecurityGroups
    only: create
    refuse: size(self) > 0 && parent.public
    message: cannot be set while public is true
    fix: {remove: true}
  - at: [instanceType, diskSize]
    refuse: has(spec.awsLaunchTemplate)
    message: cannot be used together with awsLaunchTemplate; set it there
    fix: {remove: true}
  - at: awsLaunchTemplate.iamInstanceProfile
    refuse: self != ''
    message: cannot be set in a managed node group, which takes its role from roleName
    fix: {remove: true}
  - only: update
    evidence: validateImmutable
    rules:
    - immutable: [subnetIDs, diskSize, amiType, remoteAccess, availabilityZones, availabilityZoneSubnetType]
    - {immutable: [eksNodegroupName, roleName, capacityType], onceSet: true}
    - {refuse: has(self.awsLaunchTemplate) != has(oldSelf.awsLaunchTemplate), field: awsLaunchTemplate, message: cannot be added or removed}
    - {at: awsLaunchTemplate, when: has(oldSpec.awsLaunchTemplate), immutable: name}

  fargate:
  - use: tags
  - {immutable: ., except: [additionalTags, roleName]}
  # The controller fills in one of these names. A long one is hashed.
  - only: update
    when: >-
      oldSelf.roleName != '' || !self.roleName.startsWith('capa_') &&
      !(self.roleName in ['eks-fargate.cluster-api-provider-aws.sigs.k8s.io', self.clusterName + '-' + self.profileName + '_fargate'])
    immutable: roleName
