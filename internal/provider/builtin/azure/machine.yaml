# AzureMachine, its template and AzureMachinePool.
version: 1
defaults:
  sshKey:
  - set: {sshPublicKey: "{{ unknown }}"}
  interfaces:
  - when: size(self.networkInterfaces) == 0
    evidence: SetDefaultAzureMachineSpecNetworkInterfaces
    append: {networkInterfaces: {}}
    defaults:
    - {when: "self.subnetName != ''", set: {networkInterfaces.0.subnetName: "{{ self.subnetName }}"}, remove: subnetName}
    - when: has(self.acceleratedNetworking)
      set: {networkInterfaces.0.acceleratedNetworking: "{{ self.acceleratedNetworking }}"}
      remove: acceleratedNetworking
  - when: self.subnetName == '' && !has(self.acceleratedNetworking)
    defaults: [{at: networkInterfaces.*, set: {privateIPConfigs: 1}}]
  role:
  - when: self.identity == 'SystemAssigned' && (self.roleAssignmentName == '' || self.systemAssignedIdentityRole.name == '')
    evidence: SetDefaultAzureMachineSpecIdentity, which takes the scope and the definition from the AzureCluster's subscription
    set: {systemAssignedIdentityRole: {}}
    defaults:
    - when: self.roleAssignmentName != ''
      set: {systemAssignedIdentityRole.name: "{{ self.roleAssignmentName }}"}
      remove: roleAssignmentName
    - {at: systemAssignedIdentityRole, set: {name: "{{ unknown }}", scope: "{{ unknown }}", definitionID: "{{ unknown }}"}}
  machineTemplate:
  - use: sshKey
  - use: interfaces
  - at: dataDisks.*
    evidence: SetDefaultAzureMachineSpecDataDisks
    set:
      lun: "{{ lists.range(size(parent)).filter(n, !parent.exists(disk, has(disk.lun) && disk.lun == n))[0] }}"
      cachingType: "{{ self.managedDisk.storageAccountType == 'UltraSSD_LRS' ? 'None' : 'ReadWrite' }}"
  machine:
  - use: machineTemplate
    set: {diagnostics.boot: {storageAccountType: Managed}}
  - use: role
  - {at: spotVMOptions, set: {evictionPolicy: "{{ spec.osDisk.diffDiskSettings.option == 'Local' ? 'Delete' : 'Deallocate' }}"}}
  scaleSet:
  - {use: role, set: {template: {}}}
  - at: template
    set: {diagnostics.boot: {storageAccountType: Managed}, osDisk.osType: Linux, osDisk.cachingType: None}
    defaults: [{use: sshKey}, {use: interfaces}]

rules:
  machine:
  - at: metadata
    refuse: "!('cluster.x-k8s.io/cluster-name' in self.labels)"
    evidence: SetDefaultsAzureMachine
    field: labels
    message: needs cluster.x-k8s.io/cluster-name, by which the webhook finds the subscription
  - {at: spec, only: create, rules: [{use: machineOrTemplate}, {use: roleName}]}
  - at: spec
    only: update
    immutable:
    - image
    - identity
    - systemAssignedIdentityRole
    - userAssignedIdentities
    - roleAssignmentName
    - osDisk
    - dataDisks
    - sshPublicKey
    - allocatePublicIP
    - enableIPForwarding
    - spotVMOptions
    - securityProfile
    - diagnostics
    - capacityReservationGroupID
    - disableExtensionOperations
    rules:
    - {immutable: networkInterfaces, except: networkInterfaces.0.subnetName}
    - {immutable: [networkInterfaces.0.subnetName, disableVMBootstrapExtension], onceSet: true}
    - {immutable: disableVMBootstrapExtension, releases: "<1.25.0", evidence: v1.25.0 lets it be set once in ValidateUpdate}
    - {at: acceleratedNetworking, immutable: .}

  machineTemplate:
  - immutable: .
  - only: create
    use: machineOrTemplate
    rules:
    - at: [roleAssignmentName, systemAssignedIdentityRole.name]
      refuse: self != ''
      message: belongs to one machine, so a template cannot have it
      fix: {remove: true}

  machineOrTemplate:
  - use: virtualMachine
  - use: identities
  - {at: dataDisks.*, use: dataDisk, evidence: ValidateDataDisks}
  - at: acceleratedNetworking
    use: besideInterfaces
  - {at: networkInterfaces.*.privateIPConfigs, refuse: self < 0, message: must be at least 1}
  - {at: capacityReservationGroupID, use: resourceID}
  - at: vmExtensions
    refuse: size(self) > 0 && spec.disableExtensionOperations
    message: cannot be used while disableExtensionOperations is true
  - at: securityProfile
    when: spec.osDisk.managedDisk.securityProfile.securityEncryptionType != ''
    evidence: ValidateConfidentialCompute
    rules:
    - refuse: self.securityType != 'ConfidentialVM'
      field: securityType
      message: must be ConfidentialVM, since the OS disk has a securityEncryptionType
      fix: {value: ConfidentialVM}
    - refuse: "!self.uefiSettings.vTpmEnabled"
      field: uefiSettings.vTpmEnabled
      message: must be true, since the OS disk has a securityEncryptionType
      fix: {value: true}
    - when: spec.osDisk.managedDisk.securityProfile.securityEncryptionType == 'DiskWithVMGuestState'
      rules:
      - {at: encryptionAtHost, refuse: self, message: cannot be used together with DiskWithVMGuestState, fix: {remove: true}}
      - refuse: "!self.uefiSettings.secureBootEnabled"
        field: uefiSettings.secureBootEnabled
        message: must be true for DiskWithVMGuestState
        fix: {value: true}

  virtualMachine:
  - {at: image, use: image, evidence: azureimage_validation.go}
  - {at: osDisk, use: osDisk, evidence: ValidateOSDisk}
  - {at: sshPublicKey, use: sshKey}
  - {at: subnetName, when: "self != ''", use: besideInterfaces}
  - at: diagnostics.boot
    evidence: ValidateDiagnostics
    refuse: (self.storageAccountType == 'UserManaged') != (self.userManaged.storageAccountURI != '')
    field: userManaged.storageAccountURI
    message: must be set if storageAccountType is UserManaged, and only then
  sshKey:
  - refuse: self != '' && !isEncodedSSHKey(self)
    evidence: ValidateSSHKey
    message: must be a line of authorized_keys, encoded with base64 as a whole; an empty string has the provider make a key
  besideInterfaces:
  - {refuse: size(parent.networkInterfaces) > 0, message: cannot be used together with networkInterfaces; set it there, fix: {remove: true}}
  resourceID:
  - refuse: >-
      !self.matches('^(azure://)?/+(?i:subscriptions|providers)/+[^/]') ||
      self.matches('^(azure://)?(?i)/subscriptions/[^/]+/resourcegroups(/[^/]+/([^/]+|providers(/[^/]+){1,2}))?/?$')
    evidence: ParseResourceID in Azure's SDK
    message: must be a resource ID, in the form /subscriptions/ID/resourceGroups/GROUP/providers/PROVIDER/TYPE/NAME
  image:
  - refuse: "[has(self.id), has(self.marketplace), has(self.sharedGallery), has(self.computeGallery)].filter(isSet, isSet).size() != 1"
    message: takes exactly one of id, marketplace, computeGallery and sharedGallery
  - {at: id, refuse: "self == ''", message: cannot be empty}
  - at: computeGallery
    refuse: has(self.subscriptionID) != has(self.resourceGroup)
    message: takes both subscriptionID and resourceGroup for a private gallery, and neither for a community one
  osDisk:
  - {at: diskSizeGB, refuse: self < 1 || self > 2048, message: must be between 1 and 2048 for an OS disk}
  - {at: osType, refuse: "self == ''", message: must be Linux or Windows, fix: {value: Linux}}
  - at: managedDisk
    use: managedDisk
    rules:
    - {at: storageAccountType, refuse: "self == 'UltraSSD_LRS'", message: is only for data disks, fix: {value: Premium_LRS}}
    - at: securityProfile.diskEncryptionSet
      refuse: parent.securityEncryptionType != 'DiskWithVMGuestState'
      message: "needs securityEncryptionType: DiskWithVMGuestState"
      fix: {sibling: securityEncryptionType, value: DiskWithVMGuestState}
  - at: diffDiskSettings
    refuse: has(parent.managedDisk.diskEncryptionSet)
    message: makes the disk ephemeral, which cannot be used together with managedDisk.diskEncryptionSet
  managedDisk:
  - refuse: >-
      !(self.storageAccountType in
        ['Standard_LRS', 'StandardSSD_LRS', 'StandardSSD_ZRS', 'Premium_LRS', 'PremiumV2_LRS', 'Premium_ZRS', 'UltraSSD_LRS'])
    evidence: validateStorageAccountType
    field: storageAccountType
    message: must be Standard_LRS, StandardSSD_LRS, StandardSSD_ZRS, Premium_LRS, PremiumV2_LRS, Premium_ZRS or UltraSSD_LRS
    fix: {nearest: [Standard_LRS, StandardSSD_LRS, StandardSSD_ZRS, Premium_LRS, PremiumV2_LRS, Premium_ZRS, UltraSSD_LRS]}
  dataDisk:
  - {refuse: self.diskSizeGB < 4 || self.diskSizeGB > 32767, field: diskSizeGB, message: must be between 4 and 32767}
  - {refuse: "self.nameSuffix == ''", field: nameSuffix, message: cannot be empty}
  - refuse: "parent.slice(0, key).exists(other, other.nameSuffix == self.nameSuffix)"
    field: nameSuffix
    message: is that of an earlier disk
  - {at: lun, refuse: self < 0 || self > 63, message: must be between 0 and 63}
  - refuse: parent.slice(0, key).exists(other, other.lun == self.lun)
    field: lun
    message: is that of an earlier disk; without one, the provider picks a free number
    fix: {remove: true}
  - {at: managedDisk, use: managedDisk}
  - at: cachingType
    refuse: self != 'None' && parent.managedDisk.storageAccountType == 'UltraSSD_LRS'
    message: must be None on an UltraSSD_LRS disk
    fix: {value: None}
  identities:
  - at: userAssignedIdentities
    evidence: ValidateUserAssignedIdentity
    rules:
    - refuse: size(self) > 0 && spec.identity != 'UserAssigned'
      message: "needs identity: UserAssigned"
      fix: {sibling: identity, value: UserAssigned}
    - {at: "*.providerID", when: "self != ''", use: resourceID}
  - {at: identity, refuse: "self == 'UserAssigned' && size(spec.userAssignedIdentities) == 0", message: needs userAssignedIdentities}
  - at: systemAssignedIdentityRole
    evidence: ValidateSystemAssignedIdentityRole
    rules:
    - refuse: "spec.identity != 'SystemAssigned'"
      message: "needs identity: SystemAssigned"
      fix: {sibling: identity, value: SystemAssigned}
    - {at: name, refuse: "self != '' && spec.roleAssignmentName != ''", message: cannot be used together with roleAssignmentName}
    - {refuse: "self.definitionID == '' || self.scope == ''", message: needs both a definitionID and a scope}
  roleName:
  - at: systemAssignedIdentityRole.name
    refuse: self != '' && !isUUID(self)
    evidence: ValidateSystemAssignedIdentity
    message: must be a UUID; without a name, the provider makes one

  scaleSet:
  - use: identities
  - use: roleName
  - at: template
    use: virtualMachine
    rules:
    - {at: terminateNotificationTimeout, refuse: self < 5 || self > 15, message: must be between 5 and 15 minutes}
    - {immutable: disableVMBootstrapExtension, onceSet: true, releases: ">=1.25.0", evidence: v1.25.0 adds validateDisableVMBootstrapExtension}
  - at: strategy.rollingUpdate
    refuse: self.maxSurge == 0 && self.maxUnavailable == 0
    field: maxSurge
    message: needs a maxUnavailable above 0, or nothing could ever be replaced
    fix: {value: 1}
  - only: update
    when: has(self.systemAssignedIdentityRole)
    evidence: validateSystemAssignedIdentity, which fails if the old pool has no role
    rules:
    - {immutable: systemAssignedIdentityRole.name, onceSet: true}
    - {refuse: "!has(oldSelf.systemAssignedIdentityRole)", field: identity, message: cannot be given to an existing pool}
