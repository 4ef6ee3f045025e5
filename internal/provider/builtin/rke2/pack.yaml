# Evidence names a file in the source of cluster-api-provider-rke2, at the release below.
version: 1
readAt: v0.25.0
group: controlplane.cluster.x-k8s.io
kinds:
- kind: RKE2ControlPlane
  defaults:
  - at: spec
    evidence: controlplane/api/v1beta2/rke2controlplane_webhook.go
    use: config
    set: {replicas: 1}
    defaults:
    - at: machineTemplate.spec
      set: {deletion.nodeDrainTimeoutSeconds: 120, deletion.nodeVolumeDetachTimeoutSeconds: 300, deletion.nodeDeletionTimeoutSeconds: 10}
  rules:
  - at: spec
    evidence: controlplane/api/v1beta2/rke2controlplane_webhook.go
    use: controlPlane
    rules:
    - {at: replicas, refuse: self < 1, message: must be at least 1, fix: {value: 1}}
    - {versions: [v1beta2], refuse: "!has(self.machineTemplate.spec.infrastructureRef)", field: machineTemplate, message: is required}
- kind: RKE2ControlPlaneTemplate
  editable: true
  needsVersion: v1.30.0+rke2r1
  evidence: RKE2 provider v0.3.0 writes an empty version into the template, which its own pattern refuses; later releases allow it
  defaults: [{at: spec.template.spec, use: config}]
  rules: [{at: spec.template.spec, use: controlPlane, evidence: controlplane/api/v1beta2/rke2controlplanetemplate_webhook.go}]
- kind: RKE2Config
  group: bootstrap.cluster.x-k8s.io
  defaults: [{at: spec, use: config}]
  rules: [{at: spec, use: config}]
- kind: RKE2ConfigTemplate
  group: bootstrap.cluster.x-k8s.io
  editable: true
  defaults: [{at: spec.template.spec, use: config}]

defaults:
  config:
  - {set: {agentConfig.format: cloud-config}, evidence: bootstrap/api/v1beta2/rke2config_webhook.go}

rules:
  controlPlane:
  - use: config
  - {at: serverConfig.cniMultusEnable, refuse: "self && parent.cni == ''", message: needs a cni for Multus to work with}
  - at: registrationMethod
    only: create
    refuse: "self == 'address' && spec.registrationAddress == ''"
    message: needs a registrationAddress
  - {immutable: registrationMethod, onceSet: true}
  config:
  - evidence: bootstrap/api/v1beta2/rke2config_webhook.go
    rules:
    - at: privateRegistriesConfig.configs.*
      refuse: "!has(self.authSecret) && !has(self.tls)"
      message: needs an authSecret, tls or both
    - at: files.*.encoding
      refuse: self in ['gzip', 'gzip+base64'] && spec.agentConfig.format == 'ignition'
      message: does not work with the ignition format
