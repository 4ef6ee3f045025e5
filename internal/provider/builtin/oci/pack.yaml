# Evidence names a file under api/v1beta2 or exp/api/v1beta2 in the source of cluster-api-provider-oci, at the release below.
# The default subnets and security groups, and the rules on them, are not covered.
version: 1
readAt: v0.24.0
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: OCICluster
  mutated: true
  rules:
  - evidence: ocicluster_webhook.go
    immutable: [spec.region, spec.compartmentId]
    rules:
    - at: metadata.name
      refuse: "!self.matches('^[a-z0-9][a-z0-9-]{0,42}[a-z0-9]$')"
      message: must be 2 to 44 lower-case letters, digits or dashes
    - {at: spec, refuse: "self.compartmentId == ''", field: compartmentId, message: is required}
    - {at: spec.compartmentId, use: ocid}
    - {at: spec.region, refuse: "self.matches(r'\\s')", message: "must be the region's identifier, such as us-phoenix-1"}
    - {at: spec.networkSpec.vcn, refuse: has(self.skip) && self.skip && !has(self.id), field: id, message: is required while skip is true}
- kind: OCIMachineTemplate
  editable: true
  rules:
  - at: spec.template.spec
    evidence: ocimachinetemplate_webhook.go
    rules:
    - {at: [imageId, compartmentId], use: ocid}
    - {refuse: "self.shape == ''", field: shape, message: is required}
- kind: OCIManagedControlPlane
  mutated: true
  rules: [{use: shortName, evidence: ocimanagedcontrolplane_webhook.go}]
- kind: OCIManagedMachinePool
  mutated: true
  managedPool: {}
  evidence: the provider's templates give it an empty dataSecretName
  rules: [{use: shortName, evidence: ocimanagedmachinepool_webhook.go}]
- {kind: OCIVirtualMachinePool, managedPool: {}, evidence: the provider's templates give it an empty dataSecretName}

rules:
  ocid:
  - {refuse: "self != '' && !self.startsWith('ocid')", message: "must be an OCID, which begins with ocid"}
  shortName:
  - {at: metadata.name, only: create, refuse: size(self) > 31, message: can have at most 31 characters}
