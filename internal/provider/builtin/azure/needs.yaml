# Evidence names a file in the source of cluster-api-provider-azure, at the release below.
version: 1
readAt: v1.26.0
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: AzureCluster
  references: &identity
  - at: identityRef.name
    kind: AzureClusterIdentity
    namespaceFrom: namespace
    otherwise: the controller cannot sign in
    evidence: GetClusterIdentityFromRef in controllers/helpers.go
  facts:
    hasBalancer: "!('cluster.x-k8s.io/managed-by' in object.metadata.annotations) && has(spec.networkSpec.apiServerLB)"
    # azure/services/loadbalancers/spec.go; kubernetes-sigs/cluster-api-provider-azure#2332
    backendPort: "!object.hasBalancer ? unknown : cel.bind(port, cluster.spec.clusterNetwork.apiServerPort, port == 0 ? 6443 : port)"
    backendPortAdvice: "'set the same port in clusterNetwork.apiServerPort of the Cluster and on the API servers'"
    forwardedPorts: "object.hasBalancer ? spec.networkSpec.additionalAPIServerLBPorts.map(more, more.port) : unknown"
    forwardedPortsAdvice: "'add it to networkSpec.additionalAPIServerLBPorts'"
    # AvailabilityZone in azure/scope/machine.go
    zonePattern: "'^[0-9]+$'"
    zoneExample: "'\"1\"'"
  needs:
  - use: identity
  - when: >-
      object.hasBalancer && spec.networkSpec.apiServerLB.type == 'Public' &&
      spec.networkSpec.apiServerLB.frontendIPs.all(ip, ip.publicIP.dnsName == '')
    refuse: cluster.metadata.name.matches('^[0-9]|windows|microsoft')
    blame: "[cluster.metadata.name]"
    message: >-
      the DNS label of the API server's address begins with the Cluster's name, and Azure refuses one with a digit first or a trademark
      in it, so the Cluster is never ready; rename it, or give the public IP a dnsName
    evidence: GenerateFQDN in azure/scope/cluster.go; kubernetes-sigs/cluster-api-provider-azure#1674 and #1535
  - at: networkSpec.subnets.*.securityGroup.securityRules
    refuse: size(self.map(r, r.direction + string(r.priority)).distinct()) < size(self)
    message: two rules have the same priority and direction, so Azure refuses the security group; give each its own priority
    evidence: azure/services/securitygroups/spec.go passes them on
- kind: AzureManagedControlPlane
  references: *identity
  needs:
  - use: identity
  - in: metadata
    at: name
    refuse: self.contains('.')
    message: AKS takes this as the cluster's name and refuses its dots, so the cluster is not made; use hyphens
    evidence: azure/services/managedclusters/spec.go; kubernetes-sigs/cluster-api-provider-azure#3874
  - in: cluster
    evidence: ManagedClusterSpec in azure/scope/managedcontrolplane.go
    rules:
    - at: clusterNetwork.services.cidrBlocks.*
      refuse: sharedAddress(self, controlPlane.spec.virtualNetwork.subnet.cidrBlock) != ''
      message: >-
        {{ self }} overlaps the nodes' subnet, {{ controlPlane.spec.virtualNetwork.subnet.cidrBlock }}, so AKS refuses the cluster;
        move one of them
    - at: [clusterNetwork.services.cidrBlocks.*, clusterNetwork.pods.cidrBlocks.*]
      refuse: sharedAddress(self, ['169.254.0.0/16', '172.30.0.0/15', '192.0.2.0/24']) != ''
      message: AKS keeps 169.254.0.0/16, 172.30.0.0/15 and 192.0.2.0/24 for itself, so it refuses {{ self }}; choose another range
      evidence: Azure/AKS#2234
  - when: size(groups) > 0
    refuse: groups.all(g, g.machine.kind == 'AzureManagedMachinePool' && g.machine.spec.mode == 'User')
    blame: groups[0].machine.spec.mode
    message: AKS needs a pool with mode System, and every pool here has mode User, so the cluster is not made; change one
    evidence: GetAllAgentPoolSpecs in azure/scope/managedcontrolplane.go
- kind: AzureClusterIdentity
  references:
  - at: clientSecret.name
    kind: Secret
    namespaceFrom: namespace
    keys: [clientSecret]
    otherwise: the controller cannot sign in
    evidence: GetClientSecret in azure/scope/identity.go
  needs:
  - at: type
    when: self in ['ServicePrincipal', 'ManualServicePrincipal']
    refuse: spec.clientSecret.name == '' || spec.clientSecret.namespace == ''
    message: a {{ self }} needs a clientSecret with both a name and a namespace, or the controller cannot sign in
    evidence: GetClientSecret in azure/scope/identity.go
- kind: AzureMachine
  facts: {idScheme: "'azure'"} # ProviderIDPrefix in util/azure/azure.go
  needs:
  - at: vmSize
    refuse: self == ''
    message: no size has an empty name, so the Machines fail for good; set one, such as Standard_D2s_v3
    evidence: InitMachineCache in azure/scope/machine.go; k0rdent/kcm#2087
  - in: bootstrap
    at: diskSetup
    matching: /dev/disk/azure/scsi1/lun(\d+)
    refuse: machine.spec.dataDisks.all(disk, has(disk.lun) && disk.lun != int(match))
    message: >-
      the AzureMachine has no data disk at LUN {{ match }}, so the disk is never set up or mounted; add one to dataDisks, or remove this
    evidence: docs/book/src/self-managed/data-disks.md
  - when: spec.subnetName == '' && (size(spec.networkInterfaces) == 0 || spec.networkInterfaces[0].subnetName == '')
    refuse: "infrastructure.spec.networkSpec.subnets.filter(s, s.role == (group.isControlPlane ? 'control-plane' : 'node')).size() > 1"
    field: networkInterfaces
    message: the Cluster has several subnets for these Machines, so none is made until networkInterfaces has a subnetName
    evidence: SetSubnetName in azure/scope/machine.go
  - at: [securityProfile.uefiSettings.secureBootEnabled, securityProfile.uefiSettings.vTpmEnabled]
    refuse: self && spec.securityProfile.securityType == ''
    message: "{{ key }} needs securityProfile.securityType: TrustedLaunch, or the Machine fails for good"
    evidence: generateSecurityProfile in azure/services/virtualmachines/spec.go
- kind: AzureManagedMachinePool
  needs:
  - refuse: controlPlane.kind != 'AzureManagedControlPlane'
    message: an agent pool needs an AzureManagedControlPlane, so none is made for the {{ controlPlane.kind }}
    evidence: controllers/azuremanagedmachinepool_controller.go
- kind: AzureASOManagedMachinePool
  needs: [{use: withASO}]
- kind: AzureASOManagedCluster
  needs: [{use: withASO}]
- kind: AzureASOManagedControlPlane
  needs:
  - refuse: infrastructure.kind != 'AzureASOManagedCluster'
    message: an AzureASOManagedControlPlane fails for good with the {{ infrastructure.kind }}; use an AzureASOManagedCluster
    evidence: controllers/azureasomanagedcontrolplane_controller.go

rules:
  withASO:
  - refuse: controlPlane.kind != 'AzureASOManagedControlPlane'
    message: the {{ object.kind }} fails for good with the {{ controlPlane.kind }}; use an AzureASOManagedControlPlane
    evidence: controllers/azureasomanagedcluster_controller.go and azureasomanagedmachinepool_controller.go
  identity:
  - at: identityRef
    field: name
    refuse: >-
      cel.bind(identity, target(self, 'name').spec, !has(identity.allowedNamespaces) ||
        size(identity.allowedNamespaces.list) > 0 && !has(identity.allowedNamespaces.selector) && object.metadata.namespace != '' &&
        !(object.metadata.namespace in identity.allowedNamespaces.list))
    message: >-
      the identity does not allow this namespace, so the controller makes nothing; list it in allowedNamespaces, where {} allows all
    evidence: IsClusterNamespaceAllowed in azure/scope/identity.go
