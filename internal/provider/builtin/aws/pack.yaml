# Evidence names a file or a function in the source of cluster-api-provider-aws, at the release below.
version: 1
provenOn: v2.11.1
holdsFor: ">=2.8.1 <2.14.0"
group: infrastructure.cluster.x-k8s.io
encodesUnchanged: true
kinds:
- kind: AWSCluster
  defaults: [{at: spec, use: cluster}]
  rules: [{use: cluster, evidence: webhooks/awscluster_webhook.go}]
- kind: AWSClusterTemplate
  defaults: [{at: spec.template.spec, use: cluster}]
  rules: [{use: clusterTemplate, evidence: webhooks/awsclustertemplate_webhook.go}]
- kind: AWSMachine
  defaults: [{at: spec, use: machine}]
  rules: [{at: spec, use: machine, evidence: webhooks/awsmachine_webhook.go}]
- kind: AWSMachineTemplate
  emptyDiffers: true
  rules: [{at: spec.template.spec, use: machineTemplate, evidence: webhooks/awsmachinetemplate_webhook.go}]
- kind: AWSMachinePool
  defaults: [{at: spec, use: machinePool}]
  rules: [{at: spec, use: machinePool, evidence: exp/webhooks/awsmachinepool_webhook.go}]

- kind: AWSClusterControllerIdentity
  emptyDiffers: true
  defaults: [{use: identity}]
  rules: [{use: controllerIdentity, evidence: webhooks/awsclustercontrolleridentity_webhook.go}]
- kind: AWSClusterRoleIdentity
  defaults: [{use: identity}]
  rules: [{at: spec, use: roleIdentity, evidence: webhooks/awsclusterroleidentity_webhook.go}]
- kind: AWSClusterStaticIdentity
  defaults: [{use: identity}]
  rules: [{at: spec, use: staticIdentity, evidence: webhooks/awsclusterstaticidentity_webhook.go}]

- kind: AWSManagedControlPlane
  group: controlplane.cluster.x-k8s.io
  defaults: [{at: spec, use: eks}]
  rules: [{at: spec, use: eks, evidence: controlplane/eks/webhooks/awsmanagedcontrolplane_webhook.go}]
- kind: AWSManagedControlPlaneTemplate
  group: controlplane.cluster.x-k8s.io
  defaults: [{at: spec.template.spec, use: network}]
  rules: [{at: spec.template.spec, use: eksOrTemplate, evidence: controlplane/eks/webhooks/awsmanagedcontrolplanetemplate_webhook.go}]
- kind: AWSManagedMachinePool
  managedPool: {unless: spec.awsLaunchTemplate}
  evidence: a launch template gets its user data from GetRawBootstrapData in pkg/cloud/scope/managednodegroup.go
  defaults: [{at: spec, use: nodeGroup}]
  rules: [{at: spec, use: nodeGroup, evidence: exp/webhooks/awsmanagedmachinepool_webhook.go}]
- kind: AWSFargateProfile
  emptyDiffers: true
  defaults: [{use: fargate}]
  rules: [{at: spec, use: fargate, evidence: exp/webhooks/awsfargateprofile_webhook.go}]
- {kind: AWSManagedCluster, evidence: no webhook gets it}
- {kind: AWSManagedClusterTemplate, editable: true, evidence: no webhook gets it}
- {kind: EKSConfig, group: bootstrap.cluster.x-k8s.io, evidence: no webhook gets it}
- {kind: EKSConfigTemplate, group: bootstrap.cluster.x-k8s.io, editable: true, evidence: no webhook gets it}
- {kind: NodeadmConfig, group: bootstrap.cluster.x-k8s.io, evidence: no webhook gets it}
- {kind: NodeadmConfigTemplate, group: bootstrap.cluster.x-k8s.io, editable: true, evidence: no webhook gets it}

- {kind: ROSACluster, evidence: no webhook gets it}
- kind: ROSAControlPlane
  group: controlplane.cluster.x-k8s.io
  defaults: [{at: spec, use: identityRef}]
  rules: [{at: spec, use: rosaControlPlane, evidence: controlplane/rosa/webhooks/rosacontrolplane_webhook.go}]
- kind: ROSAMachinePool
  emptyDiffers: true
  managedPool: {}
  evidence: controllers/rosacluster_controller.go gives these pools an empty dataSecretName
  defaults: [{at: spec, use: rosaPool}]
  rules: [{at: spec, use: rosaPool, evidence: exp/webhooks/rosamachinepool_webhook.go}]
- kind: ROSANetwork
  mutated: true
  rules: [{at: spec, only: create, releases: ">=2.9.3", use: rosaNetwork, evidence: "exp/webhooks/rosanetwork_webhook.go, new in v2.9.3"}]
- kind: ROSARoleConfig
  mutated: true
  rules: [{at: spec, only: create, use: rosaRoles, evidence: exp/webhooks/rosaroleconfig_webhook.go}]

rules:
  cidr:
  - {refuse: "!isCIDR(self)", message: "must be a CIDR range, such as 10.0.0.0/16"}
  optionalCIDR:
  - {when: "self != ''", use: cidr}
  tags:
  - at: additionalTags
    evidence: Tags.Validate in api/v1beta2/tags.go
    rules:
    - {releases: ">=2.10.0", evidence: before v2.10.0 the count stays at 0, refuse: size(self) > 50, message: can hold at most 50 tags}
    - at: "*"
      rules:
      - {refuse: "key.startsWith('aws:')", onKey: true, message: 'cannot begin with "aws:", which AWS keeps for its own tags'}
      - refuse: "!key.matches(r'^[\\w\\s.:=+@/-]{1,128}$')"
        onKey: true
        message: "must be 1 to 128 letters, digits, spaces or any of _ . : / = + - @"
      - refuse: "size(self) > 256 || !self.matches(r'^[\\w\\s.:=+@/-]*$')"
        message: "must be at most 256 letters, digits, spaces or any of _ . : / = + - @"
  sshKeyName:
  - at: sshKeyName
    evidence: webhooks/sshkeyname.go
    refuse: "!self.matches('^([!-~]([ -~]*[!-~])?)?$')"
    message: must be printable ASCII, with no space at either end
    fix: {value: "{{ self.trim().matches('^[ -~]+$') ? self.trim() : '' }}"}
  ignitionGate:
  - {gate: BootstrapFormatIgnition, message: is refused}
  elasticIPPool:
  - refuse: has(self.publicIpv4Pool) && !has(self.publicIpv4PoolFallbackOrder)
    message: needs publicIpv4PoolFallbackOrder beside publicIpv4Pool; it can be amazon-pool or none
    fix: {field: publicIpv4PoolFallbackOrder, value: amazon-pool}
  - at: publicIpv4PoolFallbackOrder
    refuse: "!has(parent.publicIpv4Pool)"
    message: needs a publicIpv4Pool to fall back from
    fix: {remove: true}
  - {at: publicIpv4Pool, refuse: "!self.startsWith('ipv4pool-ec2-')", message: "must be the pool's ID, which begins with ipv4pool-ec2-"}
