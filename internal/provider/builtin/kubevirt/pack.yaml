# Evidence names a file in the source of cluster-api-provider-kubevirt, at the release below.
version: 1
readAt: v0.11.2
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: KubevirtMachineTemplate
  rules: [{immutable: spec, evidence: pkg/webhookhandler/validator.go}]
- {kind: KubevirtClusterTemplate, editable: true, evidence: no webhook gets it}
