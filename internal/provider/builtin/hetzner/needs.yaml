# Evidence names a file in the source of cluster-api-provider-hetzner, at the release below.
version: 1
readAt: v1.1.8
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: HetznerCluster
  references:
  - at: hetznerSecretRef.name
    kind: Secret
    keysFrom: key.hcloudToken
    otherwise: the controller cannot sign in
    evidence: controllers/hetznercluster_controller.go
  - &sshSecret
    at: sshKeys.robotRescueSecretRef.name
    kind: Secret
    keysFrom: [key.name, key.publicKey, key.privateKey]
    otherwise: no host is provisioned
    evidence: validateSSHKey in pkg/services/baremetal/host
  facts:
    hasBalancer: >-
      has(spec.controlPlaneLoadBalancer) && (!has(spec.controlPlaneLoadBalancer.enabled) || spec.controlPlaneLoadBalancer.enabled)
    # reconcileServices in pkg/services/hcloud/loadbalancer/loadbalancer.go
    backendPort: "!object.hasBalancer ? unknown : has(spec.controlPlaneLoadBalancer.port) ? spec.controlPlaneLoadBalancer.port : 6443"
    backendPortAdvice: "'controlPlaneLoadBalancer.port is the port behind the balancer, and controlPlaneEndpoint.port the one in front'"
    forwardedPorts: "object.hasBalancer ? spec.controlPlaneLoadBalancer.extraServices.map(service, service.listenPort) : unknown"
    forwardedPortsAdvice: "'add it to controlPlaneLoadBalancer.extraServices'"
    nodeRanges: >-
      spec.hcloudNetwork.enabled != true ? [] : has(spec.hcloudNetwork.subnetCidrBlock) ? spec.hcloudNetwork.subnetCidrBlock : '10.0.0.0/24'
    networkZone: "has(spec.hcloudNetwork.networkZone) ? spec.hcloudNetwork.networkZone : 'eu-central'"
    networkZones: "{'fsn1': 'eu-central', 'nbg1': 'eu-central', 'hel1': 'eu-central', 'ash': 'us-east', 'hil': 'us-west'}"
    # GetFailureDomain in pkg/scope/machine.go gives the name to the API as a location.
    zonePattern: "'^[a-z]+[0-9]*$'"
    zoneExample: "'fsn1'"
  needs:
  - at: hcloudNetwork
    when: self.enabled == true
    evidence: pkg/services/hcloud/network/network.go
    rules:
    - refuse: >-
        size(addressesWithout(has(self.subnetCidrBlock) ? self.subnetCidrBlock : '10.0.0.0/24',
          has(self.cidrBlock) ? self.cidrBlock : '10.0.0.0/16')) > 0
      field: subnetCidrBlock
      message: the subnet, 10.0.0.0/24 by default, lies outside cidrBlock, so the network is not made; put subnetCidrBlock inside it
    - refuse: spec.controlPlaneRegions.exists(r, r in object.networkZones && object.networkZones[r] != object.networkZone)
      field: networkZone
      message: the control plane lies outside the network's zone, eu-central by default, so its servers cannot attach; set networkZone
- kind: HCloudMachine
  facts: {idScheme: "'hcloud'"} # SetProviderID in pkg/scope/machine.go
  needs:
  - at: publicNetwork.enableIPv4
    when: "!self && infrastructure.spec.hcloudNetwork.enabled == true && infrastructure.hasBalancer"
    refuse: infrastructure.spec.controlPlaneEndpoint.host == '' && !text(bootstrap.spec).matches('(?i)route|gateway|nat64|proxy')
    message: >-
      the endpoint is the load balancer's public IPv4 address, which a server without one cannot reach, so the nodes never join; enable
      IPv4, or give them a route through a NAT gateway
    caveat: that is unless the image has such a route
    evidence: processControlPlaneEndpoint in controllers/hetznercluster_controller.go
  - in: group
    at: template.spec.failureDomain
    when: infrastructure.spec.hcloudNetwork.enabled == true && self in infrastructure.networkZones
    refuse: infrastructure.networkZones[self] != infrastructure.networkZone
    message: "{{ self }} lies outside {{ infrastructure.networkZone }}, the private network's zone, so no server is made there"
    evidence: createServer in pkg/services/hcloud/server/server.go attaches each server to the network
  - at: placementGroupName
    refuse: "!infrastructure.spec.hcloudPlacementGroups.exists(known, known.name == self)"
    message: the HetznerCluster has no placement group {{ self }}, so no server is made; add it to hcloudPlacementGroups
    evidence: pkg/services/hcloud/server/server.go
  - at: publicNetwork.enableIPv4
    refuse: "!self && infrastructure.spec.hcloudNetwork.enabled != true"
    message: without a private network each server gets a public IPv4 address all the same; enable the HetznerCluster's hcloudNetwork
    evidence: pkg/services/hcloud/server/server.go; syself/cluster-api-provider-hetzner#1514
- kind: HetznerBareMetalHost
  needs:
  - evidence: actionRegistering in pkg/services/baremetal/host/host.go
    rules:
    - refuse: spec.rootDeviceHints.wwn == '' && size(spec.rootDeviceHints.raid.wwn) == 0
      field: rootDeviceHints
      message: provisioning stops once the host is registered, until rootDeviceHints names a disk; the host's status then lists the WWNs
    - at: rootDeviceHints.raid.wwn
      refuse: "spec.rootDeviceHints.wwn == '' ? size(self) == 1 : size(self) > 0"
      message: no Machine takes this host; give it either one wwn, or at least two under raid
- kind: HetznerBareMetalMachine
  references:
  - {<<: *sshSecret, at: sshSpec.secretRef.name}
  - at: hostSelector
    selector: true
    kind: HetznerBareMetalHost
    otherwise: the Machines wait for a host
    evidence: pkg/services/baremetal/baremetal/baremetal.go
  needs:
  - in: infrastructure
    refuse: "!has(spec.sshKeys.robotRescueSecretRef)"
    field: sshKeys
    message: a bare-metal host is installed from its rescue system, so none is provisioned without sshKeys.robotRescueSecretRef
    evidence: controllers/hetznerbaremetalhost_controller.go
  - in: infrastructure
    at: hcloudNetwork.enabled
    refuse: self
    message: the provider joins no bare-metal server to the private network, so those cannot reach the other nodes; turn it off
    caveat: that is unless you link them through a vSwitch
    evidence: docs/caph/03-reference/02-hetzner-cluster.md; syself/cluster-api-provider-hetzner#714
  - at: installImage
    refuse: >-
      cel.bind(hosts, peers(object, 'HetznerBareMetalHost', ''), size(hosts) > 0 && size(hosts) < 32 &&
        hosts.all(host, self.swraid == 1 ? host.spec.rootDeviceHints.wwn != '' : size(host.spec.rootDeviceHints.raid.wwn) > 0))
    field: swraid
    message: >-
      swraid must be 1 for hosts with rootDeviceHints.raid and 0 for the others, and no host in the workspace fits, so the Machines
      wait for one
    evidence: skipHost in pkg/services/baremetal/baremetal/baremetal.go
