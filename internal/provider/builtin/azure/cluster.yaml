# AzureCluster and its template.
version: 1
defaults:
  clusterOrTemplate:
  - set: {azureEnvironment: AzurePublicCloud, networkSpec.vnet.cidrBlocks: [10.0.0.0/8]}
  - {at: bastionSpec.azureBastion, set: {subnet.cidrBlocks: [10.255.255.224/27], subnet.role: bastion}}
  - at: networkSpec
    defaults:
    - when: >-
        (!has(spec.controlPlaneEnabled) || spec.controlPlaneEnabled) && !self.subnets.exists(s, s.role in ['cluster', 'control-plane'])
      append: {subnets: {role: control-plane}}
    - at: subnets.*
      defaults:
      - when: self.role == 'cluster' || self.role == 'control-plane' && (!has(spec.controlPlaneEnabled) || spec.controlPlaneEnabled)
        set: {cidrBlocks: [10.0.0.0/16]}
        use: inbound
      - when: self.role == 'node'
        set: {cidrBlocks: ["10.{{ parent.slice(0, key + 1).filter(s, s.role == 'node').size() }}.0.0/16"]}
        use: inbound
  inbound:
  - {at: securityGroup.securityRules.*, set: {direction: Inbound}}
  apiServerLB:
  - set: {apiServerLB.type: Public, apiServerLB.sku: Standard, apiServerLB.idleTimeoutInMinutes: 4}
  - when: >-
      self.apiServerLB.type != 'Internal' &&
      self.subnets.exists(s, s.role in ['node', 'cluster'] && s.cidrBlocks.exists(c, c.contains(':') && isCIDR(c)))
    set: {nodeOutboundLB: {}}
  outboundLB:
  - {set: {idleTimeoutInMinutes: 4}, overwrite: {type: Public, sku: Standard}}

  clusterTemplate:
  - use: clusterOrTemplate
  - at: networkSpec
    use: apiServerLB
    defaults:
    - when: "!self.subnets.exists(s, s.role in ['cluster', 'node'])"
      append: {subnets: {role: node, cidrBlocks: [10.1.0.0/16]}}
    - {at: [nodeOutboundLB, controlPlaneOutboundLB], use: outboundLB}

  cluster:
  - use: clusterOrTemplate
    set:
      resourceGroup: "{{ object.metadata.name }}"
      networkSpec.vnet.resourceGroup: "{{ spec.resourceGroup }}"
      networkSpec.vnet.name: "{{ object.metadata.name }}-vnet"
  - at: bastionSpec.azureBastion
    set:
      name: "{{ object.metadata.name }}-azure-bastion"
      subnet.name: AzureBastionSubnet
      publicIP.name: "{{ object.metadata.name }}-azure-bastion-pip"
  - at: networkSpec
    defaults:
    - {at: vnet.peerings.*, set: {resourceGroup: "{{ spec.resourceGroup }}"}}
    - {use: subnetNames, evidence: setDefaultAzureClusterSubnets}
    - {when: spec.controlPlaneEnabled, use: controlPlaneLBs}
    - {when: "!spec.controlPlaneEnabled", remove: apiServerLB}
    - at: nodeOutboundLB
      set: {name: "{{ object.metadata.name }}", backendPool.name: "{{ self.name }}-outboundBackendPool"}
      use: outboundIPs
  subnetNames:
  - at: subnets.*
    defaults:
    - when: self.role == 'cluster'
      set:
        name: "{{ object.metadata.name }}-subnet"
        securityGroup.name: "{{ object.metadata.name }}-nsg"
        routeTable.name: "{{ object.metadata.name }}-routetable"
      defaults:
      - {when: "self.id == ''", set: {natGateway.name: "{{ object.metadata.name }}-natgw"}}
      - {when: "self.id == '' && !self.cidrBlocks.exists(c, c.contains(':'))", set: {natGateway.ip.name: "pip-{{ self.natGateway.name }}"}}
    - when: self.role == 'control-plane' && spec.controlPlaneEnabled
      set: {name: "{{ object.metadata.name }}-controlplane-subnet", securityGroup.name: "{{ object.metadata.name }}-controlplane-nsg"}
    - when: self.role == 'node'
      set:
        name: "{{ object.metadata.name }}-node-subnet-{{ parent.slice(0, key + 1).filter(s, s.role == 'node').size() }}"
        securityGroup.name: "{{ object.metadata.name }}-node-nsg"
        routeTable.name: "{{ object.metadata.name }}-node-routetable"
      defaults:
      - when: self.id == '' && !self.cidrBlocks.exists(c, c.contains(':'))
        set:
          natGateway.name: "{{ object.metadata.name }}-node-natgw-{{ parent.slice(0, key + 1).filter(s, s.role == 'node').size() }}"
          natGateway.ip.name: pip-{{ self.natGateway.name }}
  - when: "!self.subnets.exists(s, s.role in ['cluster', 'node'])"
    append: {subnets: {role: node, cidrBlocks: [10.1.0.0/16]}}
    defaults:
    - at: subnets.*
      when: self.role == 'node'
      set:
        name: "{{ object.metadata.name }}-node-subnet"
        securityGroup.name: "{{ object.metadata.name }}-node-nsg"
        routeTable.name: "{{ object.metadata.name }}-node-routetable"
        natGateway.name: "{{ object.metadata.name }}-node-natgw"
  - at: subnets.*
    when: self.role == 'control-plane' && spec.controlPlaneEnabled
    releases: ">=1.23.3 <1.24.0 || >=1.24.2"
    evidence: v1.23.3 and v1.24.2 add nodeRouteTableName
    set: {routeTable.name: "{{ parent.filter(s, s.role in ['node', 'cluster'])[0].routeTable.name }}"}
  controlPlaneLBs:
  - use: apiServerLB
  - at: apiServerLB
    defaults:
    - when: self.type == 'Public'
      set:
        name: "{{ object.metadata.name }}-public-lb"
        frontendIPs: [{name: "{{ self.name }}-frontEnd", publicIP: {name: "pip-{{ object.metadata.name }}-apiserver"}}]
    - when: self.type == 'Internal'
      set: {name: "{{ object.metadata.name }}-internal-lb", frontendIPs: [{name: "{{ self.name }}-frontEnd", privateIP: 10.0.0.100}]}
    - set: {backendPool.name: "{{ self.name }}-backendPool"}
  - at: controlPlaneOutboundLB
    set: {name: "{{ object.metadata.name }}-outbound-lb", backendPool.name: "{{ object.metadata.name }}-outbound-lb-outboundBackendPool"}
    use: outboundIPs
  outboundIPs:
  - use: outboundLB
    set: {frontendIPsCount: 1}
  - {when: self.frontendIPsCount == 0, remove: frontendIPs}
  - when: self.frontendIPsCount > 0
    overwrite:
      frontendIPs: >-
        {{ self.frontendIPsCount > 100 ? unknown :
        lists.range(self.frontendIPsCount).map(i, self.frontendIPsCount > 1 ? '-' + string(i + 1) : '').map(number, {
        'name': self.name + '-frontEnd' + number,
        'publicIP': {'name': 'pip-' + object.metadata.name + (key == 'nodeOutboundLB' ? '-node' : '-controlplane') + '-outbound' + number}
        }) }}

rules:
  cluster:
  - at: metadata.name
    refuse: "!self.matches('^[a-z0-9][a-z0-9-]{0,42}[a-z0-9]$')"
    message: must be 2 to 44 lower-case letters, digits and '-'
  - at: spec
    rules:
    - {refuse: "!has(self.identityRef)", field: identityRef, message: is required; it names an AzureClusterIdentity}
    - at: identityRef
      refuse: self.kind != 'AzureClusterIdentity'
      field: kind
      message: must be AzureClusterIdentity
      fix: {value: AzureClusterIdentity}
    - {at: extendedLocation, gate: EdgeZone, message: is refused}
    - at: bastionSpec.azureBastion.enableTunneling
      refuse: self && parent.sku != 'Standard'
      message: "needs sku: Standard"
      fix: {sibling: sku, value: Standard}
    - at: cloudProviderConfigOverrides
      only: create
      evidence: validateCloudProviderConfigOverrides compares it with the old object's, even on creation
      message: is refused even on a new AzureCluster, since the webhook takes it for a change
      fix: {remove: true}
    - {at: networkSpec, use: network}
    - {only: update, use: clusterUpdate, evidence: AzureClusterWebhook.ValidateUpdate}

  clusterTemplate:
  - immutable: .
  - at: networkSpec
    only: create
    use: networkOrTemplate
    rules:
    - {use: apiServerClass}
    - refuse: "!self.subnets.exists(s, s.role == 'control-plane') || !self.subnets.exists(s, s.role == 'node')"
      field: subnets
      message: needs a subnet with the role control-plane and one with the role node; in a template, the role cluster does not count
    - at: nodeOutboundLB.idleTimeoutInMinutes
      when: spec.networkSpec.subnets.exists(s, s.role == 'node' && s.cidrBlocks.exists(c, c.contains(':')))
      use: idleTimeout

  networkOrTemplate:
  - {at: vnet.cidrBlocks.*, use: cidr}
  - at: subnets.*
    evidence: validateSubnets
    use: resourceName
    rules:
    - when: self.role == 'cluster' || self.role == 'control-plane' && (!has(spec.controlPlaneEnabled) || spec.controlPlaneEnabled)
      evidence: UpdateSubnet copies the first subnet of the role over the others, whose names then repeat
      refuse: parent.slice(0, key).exists(other, other.role == self.role)
      field: role
      message: can be given to only one subnet
    - at: cidrBlocks.*
      use: cidr
      refuse: "!spec.networkSpec.vnet.cidrBlocks.exists(range, isCIDR(range) && inRange(self, range))"
      message: lies outside the vnet's {{ spec.networkSpec.vnet.cidrBlocks.join(', ') }}; give each subnet cidrBlocks inside it
    - at: securityGroup.securityRules.*
      evidence: validateSecurityRule
      rules:
      - {refuse: self.priority < 100 || self.priority > 4096, field: priority, message: must be between 100 and 4096}
      - {at: source, refuse: has(parent.sources), message: cannot be used together with sources; keep one of them, fix: {remove: true}}
  - at: privateDNSZoneName
    when: self != ''
    evidence: validatePrivateDNSZoneName
    rules:
    - refuse: (!has(spec.controlPlaneEnabled) || spec.controlPlaneEnabled) && parent.apiServerLB.type != 'Internal'
      message: needs apiServerLB.type to be Internal
      fix: {remove: true}
    - refuse: isIP(self) || size(self.replace('.', '')) > 255 || !self.matches(r'^\w[\w-]{0,62}(\.\w[\w-]{0,62})*[._]?$')
      message: must be a domain name
  - at: privateDNSZoneResourceGroup
    when: self != ''
    use: resourceGroup
    refuse: parent.privateDNSZoneName == ''
    message: needs a privateDNSZoneName
    fix: {remove: true}
  resourceGroup:
  - {refuse: "!self.matches(r'^[\\w.()-]+$')", message: "can have only letters, digits, parentheses, '_', '.' and '-'"}
  idleTimeout:
  - {refuse: self < 4 || self > 30, message: must be between 4 and 30}
  frontendIPsCount:
  - {refuse: self > 16, message: can be at most 16}
  apiServerClass:
  - at: apiServerLB
    evidence: validateClassSpecForAPIServerLB
    rules:
    - {at: sku, refuse: "self != 'Standard'", message: must be Standard, fix: {value: Standard}}
    - {at: type, refuse: "!(self in ['Public', 'Internal'])", message: must be Public or Internal, fix: {nearest: [Public, Internal]}}
    - {at: idleTimeoutInMinutes, use: idleTimeout}
  - at: controlPlaneOutboundLB
    evidence: validateClassSpecForControlPlaneOutboundLB
    rules:
    - refuse: parent.apiServerLB.type == 'Public'
      message: is only for a private cluster, whose apiServerLB.type is Internal
      fix: {remove: true}
    - {at: idleTimeoutInMinutes, use: idleTimeout}

  network:
  - use: networkOrTemplate
  - {at: vnet.resourceGroup, use: resourceGroup}
  - at: vnet.peerings.*
    refuse: parent.slice(0, key).exists(other, other.resourceGroup == self.resourceGroup && other.remoteVnetName == self.remoteVnetName)
    message: repeats an earlier peering
  - at: subnets.*
    use: privateEndpoints
    rules:
    - {at: serviceEndpoints.*, use: serviceEndpoint, evidence: validateServiceEndpoints}
  - {at: nodeOutboundLB.frontendIPsCount, use: notNegative}
  - when: spec.controlPlaneEnabled
    use: apiServerClass
    rules:
    - {at: apiServerLB, use: apiServerLB, evidence: validateAPIServerLB}
    - {at: controlPlaneOutboundLB.frontendIPsCount, rules: [{use: frontendIPsCount}, {use: notNegative}]}
  - when: self.subnets.exists(s, s.role in ['node', 'cluster'] && s.cidrBlocks.exists(c, c.contains(':') && isCIDR(c)))
    evidence: validateNodeOutboundLB, which runs only for nodes with IPv6
    rules:
    - {refuse: "!spec.controlPlaneEnabled", field: subnets, message: cannot give nodes IPv6 while controlPlaneEnabled is false}
    - {at: nodeOutboundLB.idleTimeoutInMinutes, use: idleTimeout}
    - {at: nodeOutboundLB.frontendIPsCount, use: frontendIPsCount}
    - {at: nodeOutboundLB, only: update, when: has(oldSpec.networkSpec.nodeOutboundLB), immutable: [id, name, idleTimeoutInMinutes]}
  notNegative:
  - {refuse: self < 0, message: cannot be negative}
  serviceEndpoint:
  - refuse: "!self.service.matches(r'^Microsoft\\.[a-zA-Z]{1,42}[a-zA-Z0-9]{0,42}$')"
    field: service
    message: must name a service, such as Microsoft.Storage
  - {refuse: size(self.locations) == 0, field: locations, message: 'needs a region, or "*"'}
  - at: locations.*
    rules:
    - {refuse: "!self.matches(r'^([a-z]{1,42}\\d{0,5}|\\*)$')", message: 'must be a region such as westus2, or "*"'}
    - {refuse: "self in parent.slice(0, key)", message: is listed twice}
  apiServerLB:
  - {when: "self.type in ['Public', 'Internal']", use: resourceName}
  - when: self.type == 'Public'
    rules:
    - refuse: self.frontendIPs.filter(ip, has(ip.publicIP)).size() != 1
      field: frontendIPs
      message: needs exactly one publicIP on a Public load balancer
    - {at: frontendIPsCount, refuse: self != 1, message: must be 1 on the API server's load balancer, fix: {remove: true}}
    - {at: frontendIPs.*.privateIP, refuse: "self != ''", gate: APIServerILB, message: is refused on a Public load balancer}
  - when: self.type == 'Internal'
    rules:
    - {at: frontendIPs.*.publicIP, message: cannot be set on an Internal load balancer, fix: {remove: true}}
    - refuse: self.frontendIPs.filter(ip, ip.privateIP != '').size() != 1 || self.frontendIPs[0].privateIP == ''
      field: frontendIPs
      message: needs exactly one privateIP, in its first item, on an Internal load balancer
    - at: frontendIPs.0.privateIP
      refuse: >-
        self != '' && !cel.bind(subnets, spec.networkSpec.subnets, subnets.filter(s, s.role == 'control-plane') +
          subnets.filter(s, s.role == 'cluster'))[0].cidrBlocks.exists(range, isIP(self) && inRange(self, range))
      message: must be an address in the control plane's subnet; set frontendIPs[0].privateIP to one

  clusterUpdate:
  - immutable:
    - resourceGroup
    - subscriptionID
    - location
    - azureEnvironment
    - cloudProviderConfigOverrides
    - networkSpec.privateDNSZoneName
    - networkSpec.privateDNSZoneResourceGroup
    - networkSpec.privateDNSZone
    - networkSpec.controlPlaneOutboundLB
  - {immutable: [controlPlaneEndpoint.host, controlPlaneEndpoint.port, bastionSpec.azureBastion], onceSet: true}
  - at: networkSpec
    rules:
    - at: apiServerLB
      when: has(oldSpec.networkSpec.apiServerLB)
      use: sameZones
      immutable: [name, type, idleTimeoutInMinutes]
      rules:
      - {when: "self.type == 'Internal'", immutable: frontendIPs.0.privateIP}
    - {at: nodeOutboundLB, when: has(oldSpec.networkSpec.nodeOutboundLB), use: sameZones}
    - {at: subnets.*, use: subnetUpdate, evidence: validateAzureClusterSubnetUpdate}
  subnetUpdate:
  - refuse: oldSpec.networkSpec.subnets.exists(old, old.name == self.name && old.securityGroup.name != self.securityGroup.name)
    field: securityGroup.name
    message: cannot be changed on an existing subnet
  - refuse: oldSpec.networkSpec.subnets.exists(old, old.name == self.name && !(old.routeTable.name in ['', self.routeTable.name]))
    field: routeTable.name
    message: cannot be changed on an existing subnet
  - refuse: oldSpec.networkSpec.subnets.exists(old, old.name == self.name && !(old.natGateway.name in ['', self.natGateway.name]))
    field: natGateway.name
    message: cannot be changed on an existing subnet
  - refuse: oldSpec.networkSpec.subnets.exists(old, old.name == self.name && old.cidrBlocks != self.cidrBlocks)
    caveat: that is if the provider has made the vnet, which it records in the vnet's tags
    field: cidrBlocks
    message: cannot be changed on an existing subnet
