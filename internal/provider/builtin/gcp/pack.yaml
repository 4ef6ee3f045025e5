# Evidence names a file in the source of cluster-api-provider-gcp, at the release below.
version: 1
provenOn: v1.13.1
holdsFor: ">=1.10.0 <1.14.0"
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: GCPCluster
  mutated: true
  emptyDiffers: true
  rules:
  - at: spec
    evidence: gcpcluster_webhook.go
    immutable: [project, region, credentialsRef, loadBalancer]
    rules:
    - {only: update, refuse: "!has(self.network)", field: network, message: "is needed for its mtu, without which no change is accepted"}
    - at: [network.firewall.firewallRules.*.allowed.*.ports, network.firewall.firewallRules.*.denied.*.ports]
      only: update
      releases: ">=1.12.0"
      evidence: v1.12.0 adds the check
      refuse: size(self) > 0 && !(parent.IPProtocol in ['TCP', 'UDP'])
      message: is only for TCP and UDP
- kind: GCPClusterTemplate
  emptyDiffers: true
  mutated: true
  rules: [{immutable: spec, evidence: gcpclustertemplate_webhook.go}]
- kind: GCPMachine
  mutated: true
  rules:
  - at: spec
    evidence: gcpmachine_webhook.go
    use: machine
    rules:
    - at: [rootDiskEncryptionKey, additionalDisks.*.encryptionKey]
      only: create
      refuse: has(self.managedKey) != (self.keyType == 'Managed') || has(self.suppliedKey) != (self.keyType == 'Supplied')
      message: takes a managedKey alone if keyType is Managed, and a suppliedKey alone if it is Supplied
- kind: GCPMachineTemplate
  mutated: true
  rules:
  - at: spec.template.spec
    evidence: gcpmachinetemplate_webhook.go
    use: machine
    rules: [{immutable: ., releases: "<1.13.0", evidence: v1.12.0 seeks the fields that may change at the wrong level}]
  - {immutable: spec.template.metadata, evidence: gcpmachinetemplate_webhook.go}
- {kind: GCPMachinePool, evidence: gcpmachinepool_webhook.go checks nothing}
- {kind: GKEConfig, group: bootstrap.cluster.x-k8s.io, evidence: no webhook gets it}
- {kind: GKEConfigTemplate, group: bootstrap.cluster.x-k8s.io, editable: true, evidence: no webhook gets it}
- kind: GCPManagedCluster
  mutated: true
  rules:
  - at: spec
    evidence: gcpmanagedcluster_webhook.go
    immutable: [project, region, credentialsRef]
    rules:
    - at: network.autoCreateSubnetworks
      only: create
      refuse: "!self && !parent.subnets.exists(subnet, subnet.region == spec.region)"
      message: needs a subnet in the cluster's region
- kind: GCPManagedClusterTemplate
  emptyDiffers: true
  rules: [{immutable: spec, evidence: gcpmanagedclustertemplate_webhook.go}]
- kind: GCPManagedControlPlane
  defaults:
  - at: spec
    evidence: generateGKEName, which hashes a name that would be too long
    set:
      clusterName: >-
        {{ cel.bind(m, object.metadata, m.namespace != '' && size(m.namespace + m.name) < 39 ?
        m.namespace + '-' + m.name.replace('.', '-') : unknown) }}
  rules:
  - at: spec
    evidence: gcpmanagedcontrolplane_webhook.go
    use: gke
    immutable: clusterName
    rules:
    - {at: clusterName, use: gkeName}
    - at: controlPlaneVersion
      rules:
      - {only: create, refuse: has(spec.version), message: is the older name of version; keep only that, fix: {remove: true}}
      - {only: update, refuse: has(oldSpec.version), message: cannot be set once version has been, fix: {remove: true}}
- kind: GCPManagedControlPlaneTemplate
  mutated: true
  rules: [{at: spec.template.spec, use: gke, evidence: gcpmanagedcontrolplanetemplate_webhook.go}]
- kind: GCPManagedMachinePool
  mutated: true
  managedPool: {}
  evidence: only GCPMachine and GCPMachinePool read bootstrap data, in cloud/scope/machine.go
  rules:
  - at: spec
    evidence: gcpmanagedmachinepool_webhook.go
    use: nodePool
    rules: [{immutable: [preemptible, spot], releases: ">=1.13.1", evidence: v1.12.0 lets these change}]
- kind: GCPManagedMachinePoolTemplate
  mutated: true
  editable: true
  evidence: config/webhook/manifests.yaml does not register its validating webhook

rules:
  machine:
  - {immutable: ., except: [providerID, additionalLabels, additionalNetworkTags]}
  - at: confidentialCompute
    only: create
    when: self != 'Disabled'
    rules:
    - refuse: spec.onHostMaintenance != 'Terminate'
      message: "needs onHostMaintenance: Terminate"
      fix: {sibling: onHostMaintenance, value: Terminate}
    - refuse: >-
        !(spec.instanceType.split('-')[0] in (self == 'IntelTrustedDomainExtensions' ? ['c3'] :
          self == 'AMDEncryptedVirtualizationNestedPaging' ? ['n2d'] : ['n2d', 'c2d', 'c3d']))
      message: does not work on a {{ spec.instanceType }}; SEV needs the series n2d, c2d or c3d, SEV-SNP needs n2d, and TDX needs c3
  gkeName:
  - {only: create, refuse: size(self) > 40, message: can have at most 40 characters}
  gke:
  - immutable: [project, location, enableAutopilot]
  - {at: enableAutopilot, only: create, refuse: self && !has(spec.releaseChannel), message: needs a releaseChannel}
  - {at: [loggingService, monitoringService], refuse: spec.enableAutopilot, message: cannot be set with Autopilot, fix: {remove: true}}
  - at: [loggingService, monitoringService]
    only: update
    refuse: "!(self in ['none', key.replace('Service', '.googleapis.com/kubernetes')])"
    message: must be none or {{ key.replace('Service', '.googleapis.com/kubernetes') }}, or no change is accepted
  nodePool:
  - {at: nodePoolName, use: gkeName}
  - {at: [diskSizeGb, localSsdCount, maxPodsPerNode, scaling.minCount], refuse: self < 0, message: cannot be negative}
  - {at: scaling.maxCount, refuse: has(parent.minCount) && self < parent.minCount, message: must be at least minCount}
  - at: [scaling.minCount, scaling.maxCount, scaling.locationPolicy]
    refuse: has(parent.enableAutoscaling) && !parent.enableAutoscaling
    message: cannot be set while enableAutoscaling is false
    fix: {remove: true}
  - immutable:
    - instanceType
    - nodePoolName
    - machineType
    - diskSizeGb
    - diskType
    - localSsdCount
    - management
    - maxPodsPerNode
    - nodeNetwork.podRangeName
    - nodeNetwork.createPodRange
    - nodeNetwork.podRangeCidrBlock
    - nodeSecurity
