# Evidence names a file under api/v1alpha3 in the source of cluster-api-bootstrap-provider-talos, at the release below.
version: 1
provenOn: v0.6.12
holdsFor: ">=0.3.0 <0.7.0"
group: bootstrap.cluster.x-k8s.io
kinds:
- kind: TalosConfig
  emptyDiffers: true
  rules:
  - at: spec
    evidence: talosconfig_webhook.go
    rules:
    - {immutable: ., releases: ">=0.6.0", evidence: v0.6.0 adds the comparison}
    - at: hostname.source
      releases: ">=0.5.2"
      evidence: v0.5.2 adds the check, and v0.6.8 adds InfrastructureName
      rules:
      - refuse: "!(self in ['', 'MachineName', 'InfrastructureName'])"
        message: must be MachineName or InfrastructureName
        fix: {nearest: [MachineName, InfrastructureName]}
      - {releases: "<0.6.8", refuse: "self == 'InfrastructureName'", message: needs v0.6.8 of the provider}
- kind: TalosConfigTemplate
  emptyDiffers: true
  rules: [{immutable: spec, releases: ">=0.6.0", evidence: "talosconfigtemplate_webhook.go, new in v0.6.0"}]
