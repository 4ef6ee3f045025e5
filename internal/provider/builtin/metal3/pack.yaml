# Evidence names a file under internal/webhooks/v1beta2 in the source of cluster-api-provider-metal3, at the release below.
version: 1
readAt: v1.13.2
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: Metal3Cluster
  defaults: [{at: spec.controlPlaneEndpoint, set: {port: 6443}, evidence: metal3cluster_webhook.go}]
  rules: [{at: spec, use: endpoint, evidence: metal3cluster_webhook.go}]
- {kind: Metal3ClusterTemplate, editable: true, evidence: metal3clustertemplate_webhook.go compares nothing with the old template}
- kind: Metal3Machine
  rules:
  - at: spec
    evidence: metal3machine_webhook.go
    use: image
    rules:
    - at: [userData.namespace, metaData.namespace, networkData.namespace]
      refuse: self != '' && object.metadata.namespace != '' && self != object.metadata.namespace
      message: must be the machine's own namespace
      fix: {remove: true}
- kind: Metal3MachineTemplate
  editable: true
  rules: [{at: spec.template.spec, use: image, evidence: metal3machinetemplate_webhook.go}]
- kind: Metal3DataTemplate
  rules:
  - at: spec
    evidence: metal3datatemplate_webhook.go
    immutable: [metaData, networkData]
    rules:
    - at: metaData.fromHostInterfaces.*
      only: create
      refuse: self.fromBootMAC == (self.interface != '')
      message: "takes exactly one of interface and fromBootMAC: true"
    - at: [networkData.networks.ipv4.*, networkData.networks.ipv6.*]
      only: create
      refuse: self.ipAddressFromIPPool == '' && !has(self.fromPoolRef) && !has(self.fromPoolAnnotation)
      message: needs ipAddressFromIPPool, fromPoolRef or fromPoolAnnotation
- kind: Metal3Data
  rules: [{at: spec, immutable: [index, template.name, template.namespace, claim.name, claim.namespace], evidence: metal3data_webhook.go}]
- kind: Metal3DataClaim
  rules: [{immutable: [spec.template.name, spec.template.namespace], evidence: metal3dataclaim_webhook.go}]
- kind: Metal3Remediation
  rules: [{at: spec.strategy, use: strategy, evidence: metal3remediation_webhook.go}]
- kind: Metal3RemediationTemplate
  editable: true
  defaults: [{at: spec.template.spec.strategy, set: {type: Reboot, retryLimit: 1}, evidence: metal3remediationtemplate_webhook.go}]
  rules: [{at: spec.template.spec.strategy, use: strategy, evidence: metal3remediationtemplate_webhook.go}]

rules:
  endpoint:
  - {refuse: "self.controlPlaneEndpoint.host == ''", field: controlPlaneEndpoint.host, message: is required}
  image:
  - when: self.customDeploy.method == ''
    rules:
    - {refuse: "!has(self.image)", field: image, message: "is required, unless customDeploy is set"}
    - {at: image.url, refuse: "!isURL(self) || !self.matches('^(/|[a-zA-Z][a-zA-Z0-9+.-]*:)')", message: must be a URL with its scheme}
    - at: image.checksum
      refuse: "self == '' && (has(parent.format) ? parent.format : has(parent.diskFormat) ? parent.diskFormat : '') != 'live-iso'"
      message: can be empty only for a live-iso image
  strategy:
  - {at: type, refuse: "self != 'Reboot'", message: must be Reboot, fix: {value: Reboot}}
  - {at: timeoutSeconds, refuse: self != 0 && self < 100, message: must be at least 100}
  - at: timeout
    refuse: isDuration(self) && duration(self) > duration('0s') && duration(self) < duration('100s')
    message: must be at least 100s
