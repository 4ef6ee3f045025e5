# Evidence names a file under internal/webhook in the source of cluster-api-provider-proxmox, at the release below.
version: 1
readAt: v0.9.0
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: ProxmoxCluster
  rules: [{at: spec, use: cluster, evidence: proxmoxcluster_webhook.go}]
- kind: ProxmoxClusterTemplate
  editable: true
  rules: [{at: spec.template.spec, use: cluster, evidence: proxmoxclustertemplate_webhook.go}]
- kind: ProxmoxMachine
  defaults:
  - at: spec.network.networkDevices
    evidence: proxmoxmachine_webhook.go
    defaults:
    - {at: "0", when: "!parent.exists(device, device.defaultIPv4)", overwrite: {defaultIPv4: true}}
    - {at: "0", when: "!parent.exists(device, device.defaultIPv6)", overwrite: {defaultIPv6: true}}
  rules:
  - {immutable: spec.tags, evidence: proxmoxmachine_webhook.go}
  - {at: spec.network, use: network, evidence: proxmoxmachine_webhook.go}
- kind: ProxmoxMachineTemplate
  rules:
  - evidence: proxmoxmachinetemplate_webhook.go
    immutable: spec
    rules:
    - at: spec.template.spec.providerID
      refuse: self != ''
      message: belongs to one machine, so a template cannot have it
      fix: {remove: true}

rules:
  cluster:
  - {only: create, refuse: "!has(self.ipv4Config) && !has(self.ipv6Config)", field: ipv4Config, message: or ipv6Config is required}
  - at: [ipv4Config.addresses.*, ipv6Config.addresses.*]
    when: "!spec.externalManagedControlPlane"
    refuse: cel.bind(host, spec.controlPlaneEndpoint.host, isIP(host) && (self == host || inRange(host, self)))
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
    - {at: mtu, refuse: self != 1 && self < 1280, message: "must be at least 1280, or 1 to take that of the bridge"}
    - {at: linkMtu, refuse: self < 1280, message: must be at least 1280}
    - {at: routingPolicy.*, refuse: "!has(self.table)", field: table, message: is required on a device}
  - at: vrfs.*
    refuse: self.routingPolicy.exists(policy, has(policy.table) && policy.table != self.table)
    field: routingPolicy
    message: can use only the table of its VRF
