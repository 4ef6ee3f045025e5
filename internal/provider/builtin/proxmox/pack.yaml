# Evidence names a file under internal/webhook in the source of cluster-api-provider-proxmox, at the release below.
# The webhooks get v1alpha2, so a rule for v1alpha1 says what they make of the converted object.
version: 1
provenOn: v0.9.0
holdsFor: ">=0.6.0 <0.10.0"
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: ProxmoxCluster
  mutated: true
  rules: [{at: spec, use: cluster, evidence: proxmoxcluster_webhook.go}]
- kind: ProxmoxClusterTemplate
  mutated: true
  editable: true
  rules: [{at: spec.template.spec, use: cluster, releases: ">=0.8.0", evidence: "proxmoxclustertemplate_webhook.go, new in v0.8.0"}]
- kind: ProxmoxMachine
  defaults:
  - at: spec.network.networkDevices
    evidence: proxmoxmachine_webhook.go
    defaults:
    - {at: "0", when: "!parent.exists(device, device.defaultIPv4)", overwrite: {defaultIPv4: true}}
    - {at: "0", when: "!parent.exists(device, device.defaultIPv6)", overwrite: {defaultIPv6: true}}
  rules:
  - {immutable: spec.tags, releases: ">=0.7.0", evidence: v0.7.0 adds the comparison to proxmoxmachine_webhook.go}
  - {at: spec.network, use: network, evidence: proxmoxmachine_webhook.go}
- kind: ProxmoxMachineTemplate
  mutated: true
  rules:
  - releases: ">=0.8.0"
    evidence: proxmoxmachinetemplate_webhook.go, new in v0.8.0
    immutable: spec
    rules:
    - at: spec.template.spec.providerID
      only: create
      refuse: self != ''
      message: belongs to one machine, so a template cannot have it
      fix: {remove: true}

rules:
  cluster:
  - {only: create, refuse: "!has(self.ipv4Config) && !has(self.ipv6Config)", field: ipv4Config, message: or ipv6Config is required}
  - when: "!spec.externalManagedControlPlane"
    evidence: validateControlPlaneEndpoint
    rules:
    - refuse: >-
        cel.bind(host, self.controlPlaneEndpoint.host, !isIP(host) &&
          !host.matches(r'(?i)^([a-z0-9]([a-z0-9-]*[a-z0-9])?|([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z]{2,63})$'))
      field: controlPlaneEndpoint.host
      message: must be an address or a host name, unless externalManagedControlPlane is true
    - at: [ipv4Config.addresses.*, ipv6Config.addresses.*]
      when: isIP(spec.controlPlaneEndpoint.host)
      rules:
      - refuse: "!isCIDR(self) && !self.split('-', 2).all(end, isIP(end))"
        message: must be an address, a CIDR range, or two addresses joined by "-"
      - refuse: cel.bind(host, spec.controlPlaneEndpoint.host, self == host || inRange(host, self))
        message: holds the address of controlPlaneEndpoint, which no machine may get
  network:
  - at: networkDevices
    rules:
    - {refuse: "self.filter(device, device.defaultIPv4).size() > 1", message: can have only one device with defaultIPv4}
    - {refuse: "self.filter(device, device.defaultIPv6).size() > 1", message: can have only one device with defaultIPv6}
    - at: "*.name"
      refuse: "!lists.range(size(spec.network.networkDevices)).exists(n, self == 'net' + string(n))"
      message: leaves a gap; the devices must be net0, net1 and so on
  - at: [networkDevices.*, default, additionalDevices.*]
    rules:
    - {at: linkMtu, refuse: self < 1280, message: must be at least 1280}
    - {at: routingPolicy.*, refuse: "!has(self.table)", field: table, message: is required on a device}
  - at: vrfs.*
    refuse: self.routingPolicy.exists(policy, has(policy.table) && policy.table != self.table)
    field: routingPolicy
    message: can use only the table of its VRF
  - releases: ">=0.8.2"
    evidence: v0.8.2 adds validateRoutePlaceholder and validateRoutingPolicyPlaceholder; the conversion sets is6 only on devices
    rules: [{at: networkDevices.*, versions: [v1alpha2], use: routes}, {at: vrfs.*, use: routes}]
  routes:
  - {at: routes.*, when: "self.to in ['default', 'all'] && self.via in ['', 'default', 'all']", use: family}
  - at: routingPolicy.*
    when: self.to + self.from != '' && [self.to, self.from].all(target, target in ['', 'default', 'all'])
    use: family
  family:
  - {versions: [v1alpha2], refuse: "!has(self.is6)", field: is6, message: is required where no address shows the IP family}
  - {versions: [v1alpha1], message: needs an address that shows the IP family}
