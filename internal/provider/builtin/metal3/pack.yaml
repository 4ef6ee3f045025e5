# Evidence names a file under internal/webhooks/v1beta2 in the source of cluster-api-provider-metal3, at the release below.
# The webhooks get v1beta2, so a rule for v1beta1 says what they make of the converted object.
version: 1
provenOn: v1.13.2
holdsFor: ">=1.10.0 <1.14.0"
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: Metal3Cluster
  defaults:
  - at: spec
    evidence: metal3cluster_webhook.go
    set: {controlPlaneEndpoint.port: 6443}
    defaults: [{versions: [v1beta2], set: {cloudProviderEnabled: false}}]
  rules: [{at: spec, use: endpoint, evidence: metal3cluster_webhook.go}]
- kind: Metal3ClusterTemplate
  editable: true
  rules:
  - at: spec.template.spec
    evidence: metal3clustertemplate_webhook.go
    use: endpoint
    refuse: self.controlPlaneEndpoint.port == 0
    field: controlPlaneEndpoint.port
    message: is required, even in a template
    fix: {value: 6443}
- kind: Metal3Machine
  rules:
  - at: spec
    evidence: metal3machine_webhook.go
    use: image
    rules:
    - at: [userData.namespace, metaData.namespace, networkData.namespace]
      releases: ">=1.11.8 <1.12.0 || >=1.12.5"
      evidence: v1.11.8 and v1.12.5 add validateSecretNamespace
      use: ownNamespace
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
      releases: ">=1.13.0"
      evidence: v1.13.0 adds fromBootMAC to validate
      refuse: self.fromBootMAC == (self.interface != '')
      message: "takes exactly one of interface and fromBootMAC: true"
    - at: [networkData.networks.ipv4.*, networkData.networks.ipv6.*]
      only: create
      refuse: self.ipAddressFromIPPool == '' && self.fromPoolRef.name == '' && !has(self.fromPoolAnnotation)
      message: needs ipAddressFromIPPool, fromPoolRef or fromPoolAnnotation
- kind: Metal3Data
  rules:
  - evidence: metal3data_webhook.go
    immutable: [spec.template.name, spec.template.namespace, spec.claim.name, spec.claim.namespace]
    rules:
    - {at: spec, only: update, refuse: self.index != oldSelf.index, field: index, message: cannot be changed}
    - {at: spec.index, only: create, refuse: self < 0, message: cannot be negative}
    - at: metadata.name
      only: create
      when: spec.template.name != '' || has(spec.template) && object.apiVersion.endsWith('v1beta2')
      refuse: has(spec.index) && self != spec.template.name + '-' + string(spec.index)
      message: must be the name of its template, a dash and its index
- kind: Metal3DataClaim
  rules:
  - at: spec
    evidence: metal3dataclaim_webhook.go
    immutable: [template.name, template.namespace]
    rules:
    - {only: create, refuse: "self.template.name == ''", field: template.name, message: is required}
    - {at: template.namespace, releases: ">=1.12.5", evidence: v1.12.5 adds the check, use: ownNamespace}
- kind: Metal3Remediation
  rules:
  - at: spec.strategy
    evidence: metal3remediation_webhook.go
    use: strategy
    rules:
    - {refuse: "self.type == ''", field: type, message: is required, fix: {value: Reboot}}
    - {refuse: self.retryLimit < 1, field: retryLimit, message: must be at least 1, fix: {value: 1}}
- kind: Metal3RemediationTemplate
  editable: true
  defaults:
  - at: spec.template.spec.strategy
    evidence: metal3remediationtemplate_webhook.go
    set: {type: Reboot}
    defaults:
    - {when: self.retryLimit < 1, overwrite: {retryLimit: 1}}
    - {versions: [v1beta2], set: {timeoutSeconds: 600}}
    - {versions: [v1beta1], set: {timeout: 10m0s}}
  rules:
  - at: spec.template.spec
    evidence: metal3remediationtemplate_webhook.go, whose Default fails without a strategy
    rules:
    - {at: strategy, use: strategy}
    - {releases: ">=1.13.0", refuse: "!has(self.strategy)", field: strategy, message: is required, fix: {value: {type: Reboot}}}

rules:
  endpoint:
  - {refuse: "self.controlPlaneEndpoint.host == ''", field: controlPlaneEndpoint.host, message: is required}
  ownNamespace:
  - refuse: self != '' && object.metadata.namespace != '' && self != object.metadata.namespace
    message: must be the object's own namespace
    fix: {remove: true}
  image:
  - when: self.customDeploy.method == ''
    evidence: Image.Validate in api/v1beta2/common_types.go
    rules:
    - {refuse: "!has(self.image)", field: image, message: "is required, unless customDeploy is set"}
    - {at: image.url, use: url}
    - at: image
      when: "(has(self.format) ? self.format : has(self.diskFormat) ? self.diskFormat : '') != 'live-iso'"
      rules:
      - {refuse: "self.checksum == ''", field: checksum, message: can be empty only for a live-iso image}
      - {at: checksum, when: "self.matches('^https?://')", use: url}
  url:
  - {refuse: "!isURL(self) || !self.matches('^(/|[a-zA-Z][a-zA-Z0-9+.-]*:)')", message: must be a URL with its scheme}
  strategy:
  - {at: type, refuse: "!(self in ['', 'Reboot'])", message: must be Reboot, fix: {value: Reboot}}
  - at: timeout
    refuse: "!isDuration(self) || duration(self).getSeconds() != 0 && duration(self) < duration('100s')"
    message: must be a duration of at least 100s
