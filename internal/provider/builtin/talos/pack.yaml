# Evidence names a file under api/v1alpha3 in the source of the Talos bootstrap or control plane provider, at the releases below.
version: 1
name: talos
readAt: v0.6.12 (bootstrap) and v0.5.12 (control plane)
group: bootstrap.cluster.x-k8s.io
kinds:
- kind: TalosConfig
  rules:
  - at: spec
    evidence: talosconfig_webhook.go
    immutable: .
    rules:
    - at: hostname.source
      refuse: "!(self in ['', 'MachineName', 'InfrastructureName'])"
      message: must be MachineName or InfrastructureName
      fix: {nearest: [MachineName, InfrastructureName]}
- kind: TalosConfigTemplate
  rules: [{immutable: spec, evidence: talosconfigtemplate_webhook.go}]
- kind: TalosControlPlane
  group: controlplane.cluster.x-k8s.io
  defaults:
  - at: spec
    evidence: taloscontrolplane_webhook.go
    set: {replicas: 1, rolloutStrategy.type: RollingUpdate}
    defaults:
    - {at: version, when: "!self.startsWith('v')", overwrite: {.: "v{{ self }}"}}
    - {at: rolloutStrategy, when: "self.type == 'RollingUpdate'", set: {rollingUpdate.maxSurge: 1}}
  rules:
  - at: spec.rolloutStrategy.type
    evidence: taloscontrolplane_webhook.go
    refuse: "!(self in ['RollingUpdate', 'OnDelete'])"
    message: must be RollingUpdate or OnDelete
    fix: {nearest: [RollingUpdate, OnDelete]}
