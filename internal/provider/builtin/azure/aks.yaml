# The AKS control plane and its template.
version: 1
defaults:
  aksOrTemplate:
  - {at: version, when: "self != '' && !self.startsWith('v')", overwrite: {.: "v{{ self }}"}}
  - {at: sku, when: "self.tier == 'Paid'", overwrite: {tier: Standard}}
  - set: {sku: {tier: Free}, virtualNetwork.subnet.name: "{{ object.metadata.name }}"}
  aksTemplate:
  - use: aksOrTemplate
    set: {virtualNetwork.cidrBlock: 10.0.0.0/8, virtualNetwork.subnet.cidrBlock: 10.240.0.0/16}
  aks:
  - use: aksOrTemplate
  - when: "'cluster.x-k8s.io/cluster-name' in object.metadata.labels"
    set: {resourceGroupName: "{{ object.metadata.labels['cluster.x-k8s.io/cluster-name'] }}"}
    defaults: [{at: fleetsMember, set: {name: "{{ object.metadata.labels['cluster.x-k8s.io/cluster-name'] }}"}}]
  - {at: sshPublicKey, when: "self == ''", overwrite: {.: "{{ unknown }}"}}
  - set:
      nodeResourceGroupName: MC_{{ self.resourceGroupName }}_{{ object.metadata.name }}_{{ self.location }}
      virtualNetwork.name: "{{ object.metadata.name }}"
      virtualNetwork.cidrBlock: "{{ self.networkPluginMode == 'overlay' ? '10.224.0.0/12' : '10.0.0.0/8' }}"
      virtualNetwork.subnet.cidrBlock: "{{ self.networkPluginMode == 'overlay' ? '10.224.0.0/16' : '10.240.0.0/16' }}"
      oidcIssuerProfile: {}
      dnsPrefix: "{{ object.metadata.name }}"
  - {when: "self.resourceGroupName != ''", set: {virtualNetwork.resourceGroup: "{{ self.resourceGroupName }}"}}
  - {at: extensions.*.plan, set: {name: "{{ object.metadata.name }}-{{ self.product }}"}}

rules:
  aksName:
  - at: metadata.name
    refuse: self.contains('microsoft') || self.contains('windows')
    evidence: validateName
    message: cannot contain "microsoft" or "windows", which Azure reserves
  aksTemplate:
  - use: aksName
  - {at: spec.template.spec, use: aksOrTemplate}
  aks:
  - use: aksName
  - at: spec
    use: aksOrTemplate
    rules:
    - {at: sshPublicKey, use: sshKey}
    - at: identity
      refuse: (self.type == 'UserAssigned') != (self.userAssignedIdentityResourceID != '')
      field: userAssignedIdentityResourceID
      message: must be set if the type is UserAssigned, and only then
    - at: networkPluginMode
      refuse: "spec.networkPlugin == 'kubenet'"
      message: does not work with the kubenet plugin
      fix: {remove: true}
    - at: dnsPrefix
      refuse: "!self.matches('^[a-zA-Z0-9][a-zA-Z0-9-]{0,52}[a-zA-Z0-9]$')"
      message: must be 2 to 54 letters, digits and '-', with no '-' at either end
    - at: disableLocalAccounts
      refuse: "!has(spec.aadProfile)"
      message: "needs an aadProfile, even when it is false"
      fix: {remove: true}
    - at: fleetsMember.name
      refuse: "!self.matches('^([a-z0-9]([a-z0-9-]*[a-z0-9])?)?$')"
      message: can have only lower-case letters, digits and '-', with no '-' at either end
    - when: "!('cluster.x-k8s.io/cluster-name' in object.metadata.labels)"
      caveat: the webhook checks that once Cluster API has labelled the object with its Cluster's name
      use: clusterNetwork
    - {only: update, use: aksUpdate, evidence: AzureManagedControlPlaneWebhook.ValidateUpdate}

  aksOrTemplate:
  - refuse: "!self.version.matches(r'^v(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)[\\w.+-]*$')"
    field: version
    message: must be a whole version, such as v1.33.2
  - {at: loadBalancerProfile, use: loadBalancerProfile, evidence: validateLoadBalancerProfile}
  - {at: autoscalerProfile, use: autoscalerProfile, evidence: validateAutoScalerProfile}
  - {at: extensions.*, use: extension, evidence: validateAKSExtensions}
  - {at: securityProfile, use: securityProfile}
  - {at: apiServerAccessProfile, use: apiServerAccess, evidence: validateAPIServerAccessProfile}
  - {when: "'cluster.x-k8s.io/cluster-name' in object.metadata.labels", use: clusterNetwork}
  - at: networkDataplane
    evidence: validateNetworkPolicy and validateNetworkDataplane
    rules:
    - refuse: self != 'cilium' && spec.networkPolicy == 'cilium'
      message: must be cilium, since networkPolicy is
      fix: {value: cilium}
    - refuse: self == 'cilium' && (spec.networkPluginMode != 'overlay' || spec.networkPolicy != 'cilium')
      message: "needs networkPluginMode: overlay and networkPolicy: cilium"
  - at: virtualNetwork
    evidence: validateAMCPVirtualNetwork
    rules:
    - {at: [cidrBlock, subnet.cidrBlock], use: cidr}
    - refuse: isCIDR(self.subnet.cidrBlock) && isCIDR(self.cidrBlock) && !inRange(self.subnet.cidrBlock, self.cidrBlock)
      field: subnet.cidrBlock
      message: lies outside the virtual network's {{ self.cidrBlock }}; give the subnet a cidrBlock inside it
  - {only: update, use: aksOrTemplateUpdate}

  clusterNetwork:
  - {at: virtualNetwork.subnet, use: privateEndpoints, evidence: validateManagedClusterNetwork}
  - refuse: size(cluster.spec.clusterNetwork.services.cidrBlocks) > 1 || size(cluster.spec.clusterNetwork.pods.cidrBlocks) > 1
    message: belongs to a Cluster with several ranges for its services or its pods, and AKS takes one of each
  - at: dnsServiceIP
    rules:
    - {refuse: "!isIP(self) || !self.endsWith('.10')", message: must be an address that ends in .10}
    - refuse: "!cluster.spec.clusterNetwork.services.cidrBlocks.exists(range, inRange(self, range))"
      message: must lie in the Cluster's clusterNetwork.services.cidrBlocks
  loadBalancerProfile:
  - {at: managedOutboundIPs, refuse: self < 1 || self > 100, message: must be between 1 and 100}
  - {at: allocatedOutboundPorts, refuse: self < 0 || self > 64000, message: must be between 0 and 64000}
  - {at: idleTimeoutInMinutes, refuse: self < 4 || self > 120, message: must be between 4 and 120}
  - refuse: "[has(self.managedOutboundIPs), size(self.outboundIPPrefixes) > 0, size(self.outboundIPs) > 0].filter(isSet, isSet).size() > 1"
    message: takes only one of managedOutboundIPs, outboundIPPrefixes and outboundIPs
  autoscalerProfile:
  - at: [maxEmptyBulkDelete, maxGracefulTerminationSec, okTotalUnreadyCount]
    refuse: "!isInt(self) || int(self) < 0"
    message: must be a whole number, 0 or more
  - {at: maxTotalUnreadyPercentage, refuse: "!isInt(self) || int(self) < 0 || int(self) > 100", message: must be between 0 and 100}
  - {at: newPodScaleUpDelay, refuse: "self != '' && !isDuration(self)", message: "must be a duration with its unit, such as 30s"}
  - at: scaleDownUtilizationThreshold
    refuse: "!isNumber(self) || double(self) < 0.0 || double(self) > 1.0000001"
    message: must be a number between 0 and 1
  extension:
  - at: version
    refuse: parent.autoUpgradeMinorVersion
    message: "needs autoUpgradeMinorVersion: false, since that is true by default"
    fix: {sibling: autoUpgradeMinorVersion, value: false}
  - at: scope
    rules:
    - refuse: (self.scopeType == 'Cluster') != (self.releaseNamespace != '')
      field: releaseNamespace
      message: must be set if scopeType is Cluster, and only then
    - refuse: (self.scopeType == 'Namespace') != (self.targetNamespace != '')
      field: targetNamespace
      message: must be set if scopeType is Namespace, and only then
  securityProfile:
  - at: workloadIdentity
    refuse: "!spec.oidcIssuerProfile.enabled"
    message: "needs oidcIssuerProfile.enabled: true, even when it is not enabled itself"
  - at: azureKeyVaultKms
    rules:
    - {refuse: "spec.identity.type != 'UserAssigned'", message: needs identity.type to be UserAssigned}
    - when: self.keyVaultNetworkAccess in ['Public', 'Private']
      refuse: (self.keyVaultNetworkAccess == 'Private') != (self.keyVaultResourceID != '')
      field: keyVaultResourceID
      message: must be set if keyVaultNetworkAccess is Private, and only then
  apiServerAccess:
  - {at: authorizedIPRanges.*, use: cidr}
  - at: privateDNSZone
    when: "!(self.lowerAscii() in ['system', 'none'])"
    rules:
    - refuse: "!self.matches(r'(?i)privatednszones/([a-z0-9-]{1,32}\\.)?private(link)?\\.[a-z0-9]+\\.azmk8s\\.io$')"
      message: must be System, None, or the resource ID of a zone such as privatelink.westus2.azmk8s.io
    - refuse: "!parent.enablePrivateCluster"
      message: "needs enablePrivateCluster: true"
      fix: {sibling: enablePrivateCluster, value: true}

  aksOrTemplateUpdate:
  - immutable:
    - subscriptionID
    - location
    - dnsServiceIP
    - networkPlugin
    - networkPolicy
    - networkDataplane
    - loadBalancerSKU
    - outboundType
    - virtualNetwork.cidrBlock
    - virtualNetwork.subnet.name
    - virtualNetwork.subnet.cidrBlock
    - apiServerAccessProfile.enablePrivateCluster
    - apiServerAccessProfile.privateDNSZone
    - apiServerAccessProfile.enablePrivateClusterPublicFQDN
  - {at: version, refuse: "compareVersions(self, oldSelf) < 0", message: "is older than {{ oldSelf }}, and AKS cannot go back"}
  - when: has(oldSelf.aadProfile)
    rules:
    - {refuse: "!has(self.aadProfile)", field: aadProfile, message: cannot be removed}
    - {at: aadProfile, refuse: "oldSelf.managed && !self.managed", field: managed, message: cannot be turned off}
    - {at: aadProfile, refuse: size(self.adminGroupObjectIDs) == 0, field: adminGroupObjectIDs, message: needs a group}
  - when: has(oldSelf.securityProfile)
    refuse: >-
      cel.bind(was, oldSelf.securityProfile, cel.bind(is, self.securityProfile,
        has(was.azureKeyVaultKms) && !has(is.azureKeyVaultKms) || has(was.workloadIdentity) && !has(is.workloadIdentity) ||
        has(was.imageCleaner) && !has(is.imageCleaner) || has(was.defender) && !has(is.defender)))
    field: securityProfile
    message: "cannot lose a section; to turn one off, keep it with enabled: false"
  - at: extensions.*
    evidence: validateAKSExtensionsUpdate
    rules:
    - refuse: >-
        oldSpec.extensions.exists(old, old.name == self.name && (old.extensionType != self.extensionType || old.identity != self.identity ||
          has(old.plan) && has(self.plan) && old.plan != self.plan ||
          has(old.version) && has(self.version) && old.version != self.version ||
          has(old.releaseTrain) && has(self.releaseTrain) && old.releaseTrain != self.releaseTrain))
      message: cannot change its extensionType, identity, plan, releaseTrain or version; add it under another name
    - refuse: oldSpec.extensions.exists(old, old.name == self.name && (has(old.scope) || has(self.scope)))
      evidence: validateAKSExtensionsUpdate compares the addresses of the two scopes
      field: scope
      message: makes the webhook refuse every update for as long as this extension is listed
  aksUpdate:
  - immutable:
    - resourceGroupName
    - nodeResourceGroupName
    - sshPublicKey
    - httpProxyConfig
    - azureEnvironment
    - dnsPrefix
    - virtualNetwork.name
    - virtualNetwork.resourceGroup
  - {immutable: disableLocalAccounts, onceSet: true}
  - {at: fleetsMember, immutable: name, onceSet: true}
  - refuse: oldSelf.addonProfiles.exists(old, !self.addonProfiles.exists(addon, addon.name == old.name))
    field: addonProfiles
    message: "cannot lose an addon; to turn one off, keep it with enabled: false"
  - at: networkPluginMode
    refuse: "oldSelf == '' && has(oldSpec.networkPolicy)"
    message: cannot be added to a cluster with a networkPolicy
  - refuse: has(oldSelf.autoUpgradeProfile.upgradeChannel) && !has(self.autoUpgradeProfile.upgradeChannel)
    field: autoUpgradeProfile.upgradeChannel
    message: cannot be removed; to turn upgrades off, set it to none
    fix: {value: none}
  - {at: oidcIssuerProfile.enabled, refuse: "oldSelf && !self", message: cannot be turned off}
