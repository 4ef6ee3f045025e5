# Evidence names a file under api/v1beta1 in the source of cluster-api-provider-nutanix, at the release below.
version: 1
readAt: v1.10.3
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: NutanixMachineTemplate
  mutated: true
  editable: true
  evidence: nutanixmachinetemplate_webhook.go validates nothing, and fills in an image behind feature gates
- {kind: NutanixClusterTemplate, editable: true, evidence: no webhook gets it}
