# Evidence names a function in the source of cluster-api-provider-azure at the release below, or a file in its internal/webhooks.
version: 1
provenOn: v1.26.0
holdsFor: ">=1.23.0 <1.27.0"
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: AzureCluster
  defaults: [{at: spec, use: cluster, evidence: SetDefaultsAzureCluster}]
  rules: [{use: cluster, evidence: azurecluster_validation.go}]
- kind: AzureClusterTemplate
  emptyDiffers: true
  defaults: [{at: spec.template.spec, use: clusterTemplate, evidence: SetDefaultsAzureClusterTemplate}]
  rules: [{at: spec.template.spec, use: clusterTemplate, evidence: azureclustertemplate_validation.go}]
- kind: AzureClusterIdentity
  rules: [{at: spec, use: identity, evidence: azureclusteridentity_validation.go}]
- kind: AzureMachine
  defaults: [{at: spec, use: machine, evidence: SetDefaultsAzureMachine}]
  rules: [{use: machine, evidence: azuremachine_webhook.go}]
- kind: AzureMachineTemplate
  defaults: [{at: spec.template.spec, use: machineTemplate, evidence: azuremachinetemplate_webhook.go}]
  rules: [{at: spec.template.spec, use: machineTemplate, evidence: azuremachinetemplate_webhook.go}]
- kind: AzureMachinePool
  defaults: [{at: spec, use: scaleSet, evidence: internal/exp/api/v1beta1/azuremachinepool_default.go}]
  rules: [{at: spec, use: scaleSet, evidence: ValidateAzureMachinePool}]
- kind: AzureMachinePoolMachine
  rules: [{immutable: spec.providerID, onceSet: true, evidence: AzureMachinePoolMachineWebhook.ValidateUpdate}]

- kind: AzureManagedControlPlane
  defaults: [{at: spec, use: aks, evidence: AzureManagedControlPlaneWebhook.Default}]
  rules: [{use: aks, evidence: azuremanagedcontrolplane_validation.go}]
- kind: AzureManagedControlPlaneTemplate
  defaults: [{at: spec.template.spec, use: aksTemplate, evidence: SetDefaultsAzureManagedControlPlaneTemplate}]
  rules: [{use: aksTemplate, evidence: azuremanagedcontrolplanetemplate_validation.go}]
- kind: AzureManagedMachinePool
  managedPool: {}
  evidence: controllers/agentpooladopt_controller.go gives these pools an empty dataSecretName, and nothing reads it
  defaults: [{use: agentPoolLabel}, {at: spec, use: agentPool, evidence: azuremanagedmachinepool_webhook.go}]
  rules: [{at: spec, use: agentPool, evidence: azuremanagedmachinepool_webhook.go}]
- kind: AzureManagedMachinePoolTemplate
  defaults: [{use: agentPoolLabel}, {at: spec.template.spec, use: agentPool, evidence: azuremanagedmachinepooltemplate_webhook.go}]
  rules: [{at: spec.template.spec, use: agentPoolOrTemplate, evidence: azuremanagedmachinepooltemplate_webhook.go}]
- {kind: AzureManagedCluster, evidence: its webhook accepts everything}
- {kind: AzureManagedClusterTemplate, editable: true, evidence: its webhook accepts everything}

- {kind: AzureASOManagedCluster, evidence: "its webhook checks only the ASOAPI gate, which is on by default"}
- {kind: AzureASOManagedControlPlane, evidence: "its webhook checks only the ASOAPI gate, which is on by default"}
- {kind: AzureASOManagedMachinePool, managedPool: {}, evidence: its controller reads no bootstrap data}
- {kind: AzureASOManagedClusterTemplate, editable: true, evidence: no webhook gets it}
- {kind: AzureASOManagedControlPlaneTemplate, editable: true, evidence: no webhook gets it}
- {kind: AzureASOManagedMachinePoolTemplate, editable: true, evidence: no webhook gets it}

rules:
  cidr:
  - {refuse: "!isCIDR(self)", message: "must be a CIDR range, such as 10.0.0.0/16"}
  resourceName:
  - {refuse: "!self.name.matches(r'^[\\w.-]+$')", field: name, message: "must be one or more letters, digits, '_', '.' and '-'"}
  sameZones:
  - refuse: self.availabilityZones.sort() != oldSelf.availabilityZones.sort()
    field: availabilityZones
    message: cannot be changed, apart from their order
  privateEndpoints:
  - at: privateEndpoints.*
    evidence: validatePrivateEndpoints
    use: resourceName
    rules:
    - {refuse: size(self.privateLinkServiceConnections) == 0, field: privateLinkServiceConnections, message: needs a connection}
    - at: privateLinkServiceConnections.*
      rules:
      - {when: "self.name != ''", use: resourceName}
      - refuse: "!self.privateLinkServiceID.matches('(?i)subscriptions/.+/resourceGroups/.+/providers/.+/.+/.+')"
        field: privateLinkServiceID
        message: must be a resource ID, in the form /subscriptions/ID/resourceGroups/GROUP/providers/PROVIDER/TYPE/NAME
  - refuse: >-
      self.privateEndpoints.exists(endpoint, endpoint.privateIPAddresses.exists(address,
        !isIP(address) || !(has(self.cidrBlock) ? [self.cidrBlock] : self.cidrBlocks).exists(range, inRange(address, range))))
    when: has(self.privateEndpoints)
    evidence: validatePrivateEndpointIPAddress
    field: privateEndpoints
    message: can have only privateIPAddresses that lie in the subnet's range
  identity:
  - immutable: type
  - {at: resourceID, refuse: "self != '' && spec.type != 'UserAssignedMSI'", message: "needs type: UserAssignedMSI", fix: {remove: true}}
  - at: [userAssignedIdentityCredentialsPath, userAssignedIdentityCredentialsCloudType]
    refuse: self != '' && spec.type != 'UserAssignedIdentityCredential'
    message: "needs type: UserAssignedIdentityCredential"
    fix: {remove: true}
  - at: allowedNamespaces
    controller: true
    evidence: IsClusterNamespaceAllowed in azure/scope/identity.go
    when: has(self.list) || has(self.selector)
    refuse: size(self.list) + size(self.selector.matchLabels) + size(self.selector.matchExpressions) == 0
    message: "allows no namespace, since an empty list or selector matches none; `allowedNamespaces: {}` allows all"
    fix: {value: {}}
