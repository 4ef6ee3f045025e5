# Red Hat OpenShift on AWS.
version: 1
defaults:
  rosaPool:
  - evidence: exp/api/v1beta2/rosamachinepool_defaults.go
    set: {nodeDrainGracePeriod: 0s, updateConfig.rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}

rules:
  openShiftVersion:
  - {refuse: "!isSemver(self.version)", field: version, message: "must be a whole version without a v, such as 4.19.2"}
  rosaControlPlane:
  - use: tags
  - use: openShiftVersion
  - {at: [network.machineCIDR, network.podCIDR, network.serviceCIDR], use: optionalCIDR}
  - at: etcdEncryptionKMSARN
    refuse: >-
      self != '' && !self.matches(r'^arn:aws[\w-]*:kms:[\w-]+:\d{12}:key/' +
      r'(mrk-[0-9a-f]{32}|[0-9a-f]{8}-[0-9a-f]{4}-[1-5][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12})$')
    message: must be the ARN of a KMS key, in the form arn:aws:kms:REGION:ACCOUNT:key/ID
  - when: has(self.rosaRoleConfigRef)
    evidence: validateRosaRoleConfig
    rules:
    - at: [oidcID, installerRoleARN, supportRoleARN, workerRoleARN, rolesRef.*]
      refuse: self != ''
      message: cannot be used together with rosaRoleConfigRef, which supplies it
  - when: "!has(self.rosaRoleConfigRef)"
    releases: ">=2.9.2"
    evidence: validateRosaRoleConfig, new in v2.9.2
    refuse: >-
      '' in [self.oidcID, self.installerRoleARN, self.supportRoleARN, self.workerRoleARN] ||
      cel.bind(r, self.rolesRef, '' in [r.ingressARN, r.imageRegistryARN, r.storageARN, r.networkARN, r.kubeCloudControllerARN,
        r.nodePoolManagementARN, r.controlPlaneOperatorARN, r.kmsProviderARN])
    field: rosaRoleConfigRef
    message: is required, unless oidcID, installerRoleARN, supportRoleARN, workerRoleARN and all of rolesRef are set
  - only: create
    rules:
    - {at: fips, refuse: "self == 'Enabled' && spec.etcdEncryptionKMSARN == ''", message: needs an etcdEncryptionKMSARN}
    - at: externalAuthProviders
      refuse: size(self) > 0 && !spec.enableExternalAuthProviders
      message: "needs enableExternalAuthProviders: true"
      fix: {sibling: enableExternalAuthProviders, value: true}
    - at: clusterRegistryConfig.registrySources
      refuse: size(self.allowedRegistries) > 0 && size(self.blockedRegistries) > 0
      message: takes allowedRegistries or blockedRegistries, but not both
    - at: [subnets, availabilityZones]
      refuse: has(spec.rosaNetworkRef)
      message: cannot be used together with rosaNetworkRef, which supplies it
      fix: {remove: true}
    - refuse: "!has(self.rosaNetworkRef) && !(has(self.subnets) && has(self.availabilityZones))"
      releases: ">=2.9.2"
      evidence: validateROSANetworkRef, new in v2.9.2
      field: rosaNetworkRef
      message: is required, unless both subnets and availabilityZones are set
  rosaPool:
  - {only: create, use: tags}
  - {when: "self.version != ''", use: openShiftVersion}
  - at: nodeDrainGracePeriod
    refuse: "!isDuration(self) || duration(self) > duration('168h')"
    message: must be a duration of at most a week, which is 168h
  - immutable: [additionalSecurityGroups, additionalTags]
  rosaNetwork:
  - refuse: (self.availabilityZoneCount != 0) == (size(self.availabilityZones) > 0)
    message: takes exactly one of availabilityZones and availabilityZoneCount
  rosaRoles:
  - {at: accountRoleConfig, use: openShiftVersion}
  - refuse: (self.oidcProviderType == 'Managed') != (self.operatorRoleConfig.oidcID == '')
    field: operatorRoleConfig.oidcID
    message: must be set if oidcProviderType is Unmanaged, and only then
