# AWSMachine, its template and AWSMachinePool.
version: 1
defaults:
  ignition:
  - at: ignition
    when: self.storageType != 'UnencryptedUserData'
    set: {version: "2.3"}
  - {at: ignition, releases: "<2.9.1", set: {version: "2.3"}, evidence: v2.9.1 spares UnencryptedUserData in Default}
  machine:
  - use: ignition
  - when: "!has(self.ignition) && !self.cloudInit.insecureSkipSecretsManager"
    set: {cloudInit.secureSecretsBackend: secrets-manager}
  machinePool:
  - use: ignition
    set: {defaultCoolDown: 5m0s, defaultInstanceWarmup: 5m0s}
  - at: [defaultCoolDown, defaultInstanceWarmup]
    when: isDuration(self) && duration(self).getSeconds() == 0
    overwrite: {.: 5m0s}

rules:
  machine:
  - use: machineOrTemplate
  - only: create
    rules:
    - {at: rootVolume.throughput, use: rootThroughput}
    - {at: ignition, use: ignitionOptions}
    - at: elasticIpPool
      use: elasticIPPool
      refuse: "!spec.publicIP"
      message: "needs publicIP: true"
    - use: market
    - at: capacityReservationPreference
      refuse: self == 'CapacityReservationsOnly' && (parent.marketType == 'Spot' || has(parent.spotMarketOptions))
      message: cannot be used for a Spot instance
  - immutable: .
    except:
    - providerID
    - instanceID
    - additionalTags
    - additionalSecurityGroups
    - cloudInit.secretPrefix
    - cloudInit.secretCount
    - cloudInit.secureSecretsBackend
    - privateDnsName.enableResourceNameDnsAAAARecord
    - privateDnsName.enableResourceNameDnsARecord

  machineTemplate:
  - only: create
    use: machineOrTemplate
    rules:
    - {at: providerID, use: notInTemplate}
    - {at: cloudInit.secretPrefix, when: "self != ''", use: notInTemplate}
    - {at: rootVolume.throughput, use: throughput}
    - at: hostAffinity
      releases: ">=2.10.1"
      evidence: v2.10.1 adds it to validateHostAllocation
      refuse: self == 'host' && parent.hostID == '' && !has(parent.dynamicHostAllocation)
      message: needs a hostID or dynamicHostAllocation
  - {immutable: ., except: instanceMetadataOptions}
  - {immutable: instanceMetadataOptions, onceSet: true}
  notInTemplate:
  - {message: "belongs to one machine, so a template cannot have it", fix: {remove: true}}

  machineOrTemplate:
  - use: tags
  - at: additionalSecurityGroups.*.id
    refuse: size(parent.filters) > 0
    message: cannot be used together with filters; keep one of them
    fix: {remove: true}
  - at: cloudInit
    evidence: validateCloudInitSecret
    rules:
    - at: insecureSkipSecretsManager
      refuse: self && (parent.secretPrefix != '' || parent.secretCount != 0 || parent.secureSecretsBackend != '')
      message: cannot be used together with secretPrefix, secretCount or secureSecretsBackend
    - refuse: (self.secretPrefix != '') != (self.secretCount != 0)
      field: secretCount
      message: and secretPrefix must be set together, or both be left to the controller
  - only: create
    rules:
    - use: sshKeyName
    - use: volumes
    - {at: ignition, use: ignitionGate}
    - at: cloudInit
      when: has(spec.ignition)
      refuse: self.insecureSkipSecretsManager || self.secretPrefix != '' || self.secretCount != 0 || self.secureSecretsBackend != ''
      message: cannot be used together with ignition
      fix: {remove: true}
    - {use: dedicatedHost, evidence: validateHostAllocation}
  dedicatedHost:
  - at: hostID
    when: self != ''
    rules:
    - {refuse: has(parent.dynamicHostAllocation), message: cannot be used together with dynamicHostAllocation; keep one of them}
    - use: hostTenancy
  - {at: hostAffinity, when: "self == 'host'", use: hostTenancy}
  - at: dynamicHostAllocation
    use: hostTenancy
    rules:
    - releases: ">=2.11.1"
      evidence: v2.11.1 adds it to validateHostAllocation
      refuse: parent.hostAffinity != 'host'
      message: "needs hostAffinity: host"
  hostTenancy:
  - releases: ">=2.10.2"
    evidence: v2.10.2 adds it to validateHostAllocation
    refuse: parent.tenancy != 'host'
    message: "needs tenancy: host"
    fix: {sibling: tenancy, value: host}

  volumes:
  - at: [rootVolume, nonRootVolumes.*]
    evidence: validateRootVolume and validateNonRootVolumes
    rules:
    - {at: type, refuse: "self in ['io1', 'io2'] && parent.iops == 0", message: needs iops}
    - {at: throughput, refuse: "parent.type != 'gp3'", message: "needs type: gp3", fix: {remove: true}}
  - at: nonRootVolumes.*
    rules:
    - {at: throughput, use: throughput}
    - {refuse: "self.deviceName == ''", field: deviceName, message: "is required on a volume other than the root, such as /dev/sdb"}
  throughput:
  - {refuse: self < 0, message: cannot be negative}
  rootThroughput:
  - {releases: "<2.10.2", use: throughput}
  - releases: ">=2.10.2"
    evidence: v2.10.2 narrows it in validateRootVolume
    refuse: self < 125 || self > 2000
    message: must be between 125 and 2000 MiB/s

  market:
  - at: marketType
    evidence: validateInstanceMarketType
    rules:
    - refuse: self in ['CapacityBlock', 'OnDemand'] && has(parent.spotMarketOptions)
      message: cannot be used together with spotMarketOptions
    - {refuse: "self == 'CapacityBlock' && !has(parent.capacityReservationId)", message: needs a capacityReservationId}
  - at: capacityReservationPreference
    refuse: has(parent.capacityReservationId) && !(self in ['', 'CapacityReservationsOnly'])
    message: must be CapacityReservationsOnly, or be left out, beside a capacityReservationId
    fix: {remove: true}

  ignitionOptions:
  - at: [proxy, tls]
    refuse: parent.version in ['2.3', '3.0']
    message: needs an Ignition version of 3.1 or later; the default is 2.3
  - {at: [proxy.httpProxy, proxy.httpsProxy], refuse: "!isURL(self)", message: must be a URL}
  - at: proxy.noProxy.*
    refuse: >-
      self != '*' && !isIP(self) && !isCIDR(self) && !isHostPort(self) && !isDNSSubdomain(self.startsWith('.') ? self.substring(1) : self)
    message: must be an address, a CIDR range, a host with a port, a lower-case domain, or *
  - at: tls.certificateAuthorities.*
    rules:
    - refuse: "!isURL(self) || !self.matches('^(?i)(https?|tftp|s3|arn|gs|data):')"
      message: must be a URL with the scheme http, https, tftp, s3, arn, gs or data
    - refuse: self.startsWith('data:') && (!self.contains(',') || !isBase64(self.split(',', 2)[1].split('#')[0].split('?')[0]))
      message: must have base64 after its comma

  machinePool:
  - use: tags
  - use: lifecycleHooks
  - at: [defaultCoolDown, defaultInstanceWarmup]
    use: duration
  - {at: defaultCoolDown, refuse: isDuration(self) && duration(self).getSeconds() < 0, message: cannot be negative}
  - at: [subnets.*.id, awsLaunchTemplate.additionalSecurityGroups.*.id]
    refuse: has(parent.filters)
    message: cannot be used together with filters; keep one of them
    fix: {remove: true}
  - at: awsLaunchTemplate.spotMarketOptions
    refuse: has(spec.mixedInstancesPolicy)
    message: cannot be used together with mixedInstancesPolicy, which has its own settings for Spot instances
    fix: {remove: true}
  - at: refreshPreferences.maxHealthyPercentage
    rules:
    - {refuse: "!has(parent.minHealthyPercentage)", message: needs minHealthyPercentage beside it}
    - {refuse: self - parent.minHealthyPercentage > 100, message: can be at most 100 above minHealthyPercentage}
  - only: create
    rules:
    - {at: ignition, use: ignitionGate}
    - at: awsLaunchTemplate
      rules:
      - use: volumes
      - {at: rootVolume.throughput, use: rootThroughput}
      - use: market
      - at: capacityReservationId
        releases: ">=2.9.0"
        evidence: v2.9.0 adds it to validateInstanceMarketType
        refuse: parent.marketType == 'Spot' || has(parent.spotMarketOptions)
        message: cannot be used for Spot instances
  duration:
  - {refuse: "!isDuration(self)", message: "must be a duration with its unit, such as 5m"}
  lifecycleHooks:
  - at: lifecycleHooks.*
    evidence: exp/webhooks/validation.go
    rules:
    - {refuse: "self.name == ''", field: name, message: cannot be empty}
    - {at: notificationTargetARN, refuse: "!has(parent.roleARN)", message: needs a roleARN that may publish to it}
    - {at: roleARN, refuse: "!has(parent.notificationTargetARN)", message: needs a notificationTargetARN, fix: {remove: true}}
    - at: heartbeatTimeout
      refuse: "!isDuration(self) || duration(self) < duration('30s') || duration(self) > duration('48h')"
      message: must be a duration between 30s and 48h
