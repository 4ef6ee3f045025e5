# Evidence names a file under api/v1beta1 in the source of cluster-api-provider-hetzner, at the release below.
version: 1
readAt: v1.1.8
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: HetznerCluster
  rules: [{at: spec, use: cluster, evidence: hetznercluster_webhook.go}]
- kind: HetznerClusterTemplate
  mutated: true
  rules: [{immutable: spec, evidence: hetznerclustertemplate_webhook.go}]
- kind: HCloudMachine
  defaults: [{at: spec, set: {publicNetwork: {enableIPv4: true, enableIPv6: true}}, evidence: hcloudmachine_webhook.go}]
  rules:
  - at: spec
    evidence: hcloudmachine_validation.go
    use: cloudImage
    immutable: [type, imageName, imageURL, imageURLCommand, sshKeys, placementGroupName]
- kind: HCloudMachineTemplate
  rules: [{immutable: spec, evidence: hcloudmachinetemplate_webhook.go, rules: [{at: spec.template.spec, use: cloudImage}]}]
- kind: HetznerBareMetalMachine
  rules:
  - at: spec
    evidence: hetznerbaremetalmachine_validation.go
    immutable: [installImage, sshSpec, hostSelector]
    rules:
    - {immutable: providerID, onceSet: true}
    - at: installImage.image
      only: create
      when: "!has(parent.imageURLCommand)"
      refuse: self.path == '' && (self.name == '' || self.url == '')
      message: needs a path, or both a name and a url
- kind: HetznerBareMetalMachineTemplate
  rules: [{immutable: spec, evidence: hetznerbaremetalmachinetemplate_webhook.go}]
- kind: HetznerBareMetalHost
  rules: [{immutable: spec.serverID, evidence: hetznerbaremetalhost_webhook.go}]

rules:
  cluster:
  - immutable: [hcloudNetwork, controlPlaneLoadBalancer.enabled, controlPlaneLoadBalancer.port, controlPlaneLoadBalancer.region]
  - {immutable: controlPlaneLoadBalancer.enableProxyProtocol, onceSet: true}
  - at: hetznerSecretRef.key
    # The CRD has defaults for the last two.
    refuse: self.hcloudToken == '' && (has(self.hetznerRobotUser) && self.hetznerRobotUser == '' ||
      has(self.hetznerRobotPassword) && self.hetznerRobotPassword == '')
    message: needs hcloudToken, or both hetznerRobotUser and hetznerRobotPassword
  - at: controlPlaneLoadBalancer
    when: self.enabled
    rules:
    - {only: create, refuse: "self.region == ''", field: region, message: is required while the load balancer is enabled}
  - controller: true
    evidence: pkg/services/hcloud/loadbalancer/loadbalancer.go takes the port to listen on from the endpoint
    refuse: self.controlPlaneLoadBalancer.enabled && !has(self.controlPlaneEndpoint)
    field: controlPlaneEndpoint
    message: is needed for its port, or the load balancer is never made; the host may be empty
    fix: {value: {host: "", port: 443}}
  - only: create
    when: "!('capi.syself.com/allow-empty-control-plane-address' in object.metadata.annotations)"
    rules:
    - {at: controlPlaneRegions, refuse: size(self) == 0, message: needs a region}
    - refuse: "!self.controlPlaneLoadBalancer.enabled && (self.controlPlaneEndpoint.host == '' || self.controlPlaneEndpoint.port == 0)"
      field: controlPlaneEndpoint
      message: needs a host and a port while controlPlaneLoadBalancer is not enabled
  - at: controlPlaneRegions
    only: create
    when: "!spec.hcloudNetwork.enabled"
    refuse: "self.map(region, region in ['fsn1', 'nbg1', 'hel1'] ? 'eu-central' : region).distinct().size() > 1"
    message: must lie in one network zone
  cloudImage:
  - {refuse: "(self.imageName != '') == has(self.imageURL)", field: imageName, message: "or imageURL must be set, and not both"}
  - {at: imageURL, refuse: "!has(parent.imageURLCommand)", message: needs an imageURLCommand}
  - {at: imageURLCommand, refuse: "self != '' && !has(parent.imageURL)", message: needs an imageURL}
