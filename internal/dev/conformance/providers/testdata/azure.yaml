# Objects that the webhooks accept. Each also stands for the template of its kind, in every served version that it fits.
# The SSH key is all zeros. Without one, the webhook would spend a while on making its own.
kind: AzureCluster
spec: {location: westus2, identityRef: {kind: AzureClusterIdentity, name: account}}
---
kind: AzureCluster
spec:
  location: westus2
  identityRef: {kind: AzureClusterIdentity, name: account}
  networkSpec: {subnets: [{name: plane, role: control-plane}, {name: nodes, role: node}]}
---
kind: AzureCluster
spec:
  location: westus2
  identityRef: {kind: AzureClusterIdentity, name: account}
  networkSpec:
    apiServerLB: {type: Internal}
    controlPlaneOutboundLB: {}
    subnets:
    - {name: plane, role: control-plane}
    - {name: nodes, role: node, serviceEndpoints: [{service: Microsoft.Storage, locations: [westus2]}]}
---
kind: AzureCluster
spec:
  location: westus2
  identityRef: {kind: AzureClusterIdentity, name: account}
  networkSpec:
    vnet: {cidrBlocks: [10.0.0.0/8, "fd00::/48"], tags: {sigs.k8s.io_cluster-api-provider-azure_cluster_demo: owned}}
    subnets: [{name: plane, role: control-plane}, {name: nodes, role: node, cidrBlocks: [10.1.0.0/16, "fd00::/64"]}]
---
kind: AzureClusterIdentity
spec: {type: WorkloadIdentity, clientID: a, tenantID: b}
---
kind: AzureMachine
spec:
  vmSize: Standard_B2s
  osDisk: {osType: Linux}
  sshPublicKey: c3NoLWVkMjU1MTkgQUFBQUMzTnphQzFsWkRJMU5URTVBQUFBSUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUE=
---
kind: AzureMachine
spec:
  vmSize: Standard_B2s
  osDisk: {managedDisk: {storageAccountType: Premium_LRS, securityProfile: {securityEncryptionType: DiskWithVMGuestState}}}
  securityProfile: {securityType: ConfidentialVM, uefiSettings: {vTpmEnabled: true, secureBootEnabled: true}}
  dataDisks: [{nameSuffix: etcd, diskSizeGB: 64}, {nameSuffix: logs, diskSizeGB: 64, lun: 0}]
  identity: SystemAssigned
  sshPublicKey: c3NoLWVkMjU1MTkgQUFBQUMzTnphQzFsWkRJMU5URTVBQUFBSUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUE=
---
kind: AzureMachinePool
spec:
  location: westus2
  template:
    vmSize: Standard_B2s
    osDisk: {osType: Linux}
    sshPublicKey: c3NoLWVkMjU1MTkgQUFBQUMzTnphQzFsWkRJMU5URTVBQUFBSUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUE=
---
kind: AzureMachinePool
spec:
  location: westus2
  identity: SystemAssigned
  systemAssignedIdentityRole: {name: 11111111-2222-4333-8444-555555555555, scope: a, definitionID: b}
  template:
    vmSize: Standard_B2s
    osDisk: {osType: Linux}
    sshPublicKey: c3NoLWVkMjU1MTkgQUFBQUMzTnphQzFsWkRJMU5URTVBQUFBSUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUE=
---
kind: AzureMachinePoolMachine
spec: {providerID: a, instanceID: "1"}
---
kind: AzureManagedControlPlane
spec: {version: v1.33.1, location: westus2, resourceGroupName: demo, identityRef: {name: account}}
---
kind: AzureManagedControlPlane
spec:
  version: v1.33.1
  location: westus2
  resourceGroupName: demo
  identityRef: {name: account}
  identity: {type: UserAssigned, userAssignedIdentityResourceID: a}
  aadProfile: {managed: true, adminGroupObjectIDs: [a]}
  oidcIssuerProfile: {enabled: true}
  securityProfile: {workloadIdentity: {enabled: true}}
  addonProfiles: [{name: policy, enabled: true}]
  extensions: [{name: flux, extensionType: microsoft.flux}]
---
kind: AzureManagedMachinePool
spec: {mode: System, sku: Standard_B2s}
---
kind: AzureManagedMachinePool
spec: {mode: User, sku: Standard_B2s, name: pool1, availabilityZones: ["1", "2"]}
---
kind: AzureManagedCluster
spec: {}
---
kind: AzureASOManagedControlPlane
spec: {version: v1.33.1}
