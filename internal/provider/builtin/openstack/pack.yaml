# Evidence names a file under pkg/webhooks in the source of cluster-api-provider-openstack, at the release below.
version: 1
provenOn: v0.14.7
holdsFor: ">=0.11.0 <0.15.0"
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: OpenStackCluster
  emptyDiffers: true
  rules:
  - at: spec
    evidence: openstackcluster_webhook.go
    rules:
    - at: managedSecurityGroups.allNodesSecurityGroupRules.*
      only: create
      refuse: "[has(self.remoteManagedGroups), has(self.remoteGroupID), has(self.remoteIPPrefix)].filter(isSet, isSet).size() > 1"
      message: takes only one of remoteManagedGroups, remoteGroupID and remoteIPPrefix; write a rule for each
    - {only: update, use: clusterUpdate}
- kind: OpenStackClusterTemplate
  emptyDiffers: true
  rules: [{immutable: spec.template.spec, evidence: openstackclustertemplate_webhook.go}]
- kind: OpenStackMachine
  rules:
  - at: spec
    evidence: openstackmachine_webhook.go
    use: server
    rules:
    - {immutable: ., except: [identityRef, providerID]}
    - {immutable: providerID, onceSet: true}
- kind: OpenStackMachineTemplate
  emptyDiffers: true
  rules:
  - at: spec.template.spec
    evidence: openstackmachinetemplate_webhook.go
    immutable: .
    rules:
    - {at: providerID, only: create, message: "belongs to one machine, so a template cannot have it", fix: {remove: true}}
- kind: OpenStackServer
  emptyDiffers: true
  rules: [{at: spec, use: server, immutable: ., evidence: openstackserver_webhook.go}]
- {kind: OpenStackClusterIdentity, evidence: no webhook gets it}
- {kind: OpenStackFloatingIPPool, evidence: no webhook gets it}

rules:
  server:
  - only: create
    rules:
    - at: additionalBlockDevices.*.name
      refuse: self == 'root' && has(spec.rootVolume)
      message: is the name of the rootVolume; choose another
    - at: ports.*.securityGroups
      refuse: size(self) > 0 && parent.disablePortSecurity
      message: cannot be used while disablePortSecurity is true
      fix: {remove: true}

  clusterUpdate:
  # The rules after this one take the exceptions that have conditions.
  - immutable: .
    except:
    - identityRef
    - bastion
    - controlPlaneAvailabilityZones
    - controlPlaneOmitAvailabilityZone
    - apiServerLoadBalancer.allowedCIDRs
    - apiServerLoadBalancer.monitor
    - managedSubnets.*.dnsNameservers
    - managedSecurityGroups
    - controlPlaneEndpoint
    - apiServerFixedIP
    - apiServerPort
    - apiServerFloatingIP
    - network
    - subnets
  - {immutable: managedSubnets, releases: "<0.12.6", evidence: v0.12.6 lets dnsNameservers change}
  - immutable: [managedSecurityGroups.controlPlaneNodesSecurityGroupRules, managedSecurityGroups.workerNodesSecurityGroupRules]
    releases: "<0.12.2"
    evidence: v0.12.2 lets these change
  - refuse: has(oldSelf.managedSecurityGroups) && !has(self.managedSecurityGroups)
    field: managedSecurityGroups
    message: cannot be removed
  - refuse: has(oldSelf.bastion) && oldSelf.bastion.enabled && !has(self.bastion)
    field: bastion
    message: "cannot be removed while it is enabled; apply enabled: false first"
  - {when: "oldSelf.controlPlaneEndpoint.host != ''", immutable: controlPlaneEndpoint}
  - {when: "!oldSelf.disableAPIServerFloatingIP || oldSelf.apiServerFixedIP != ''", immutable: apiServerFixedIP}
  - {when: "!oldSelf.disableAPIServerFloatingIP || has(oldSelf.apiServerPort)", immutable: apiServerPort}
  # What the controller has found may be written down afterwards. It is in the status, which no file has.
  - {when: "!has(self.apiServerLoadBalancer)", immutable: apiServerFloatingIP}
  - when: has(self.apiServerLoadBalancer)
    caveat: the provider allows only the address that the load balancer already has
    immutable: apiServerFloatingIP
  - {when: "!has(oldSelf.network) || !has(self.network.id) || has(oldSelf.network.id)", immutable: network}
  - when: has(oldSelf.network.filter) && has(self.network.id)
    caveat: the provider allows only the ID of the network that the filter has found
    immutable: network
  - when: >-
      !has(oldSelf.network) || size(self.subnets) != size(oldSelf.subnets) || lists.range(size(self.subnets)).exists(i,
        cel.bind(was, oldSelf.subnets[i], cel.bind(is, self.subnets[i],
          has(was.id) && was.id != is.id || has(was.filter) && has(is.filter) && was.filter.name != is.filter.name)))
    immutable: subnets
  - when: has(oldSelf.network)
    caveat: once the network is ready, the provider allows the ID of the subnet that a filter has found, or a filter with the same name
    immutable: subnets
