# Evidence names a file under internal/webhooks in the source of cluster-api-provider-vsphere, at the release below.
# The webhooks get v1beta2, so a rule for v1beta1 says what they make of the converted object.
# That has lost failureDomain, autoConfigure and preferredAPIServerCidr, which can therefore change.
version: 1
provenOn: v1.16.1
holdsFor: ">=1.13.0 <1.17.0"
group: infrastructure.cluster.x-k8s.io
kinds:
- {kind: VSphereCluster, evidence: no webhook gets it}
- {kind: VSphereClusterIdentity, evidence: no webhook gets it}
- kind: VSphereClusterTemplate
  emptyDiffers: true
  rules: [{immutable: spec.template.spec, evidence: vsphereclustertemplate.go}]
- kind: VSphereDeploymentZone
  defaults: [{set: {spec.controlPlane: true}, evidence: vspheredeploymentzone.go}]
- kind: VSphereFailureDomain
  rules: [{at: spec, use: failureDomain, evidence: vspherefailuredomain.go}]
- kind: VSphereMachine
  defaults: [{set: {spec.datacenter: "*"}, evidence: vspheremachine.go}]
  rules: [{at: spec, use: machine, evidence: vspheremachine.go}]
- kind: VSphereMachineTemplate
  rules: [{at: spec.template.spec, use: machineTemplate, evidence: vspheremachinetemplate.go}]
- kind: VSphereVM
  defaults: [{set: {spec.os: Linux}, evidence: vspherevm.go}]
  rules: [{use: vm, evidence: vspherevm.go}]

# The kinds of the supervisor have the same names in another group, whose CRDs are released apart.
- kind: VSphereCluster
  group: vmware.infrastructure.cluster.x-k8s.io
  rules:
  - at: spec.network.nsxVPC.createSubnetSet
    evidence: vmware/vspherecluster.go
    gate: MultiNetworks
    caveat: it also needs NSX-VPC as the network provider
    message: is refused
- {kind: VSphereClusterTemplate, group: vmware.infrastructure.cluster.x-k8s.io, editable: true, evidence: no webhook gets it}
- {kind: ProviderServiceAccount, group: vmware.infrastructure.cluster.x-k8s.io, evidence: no webhook gets it}
- kind: VSphereMachine
  group: vmware.infrastructure.cluster.x-k8s.io
  rules:
  - at: spec
    evidence: vmware/vspheremachine.go
    use: interfaces
    immutable: [imageName, className, storageClass, minHardwareVersion, network.interfaces]
- kind: VSphereMachineTemplate
  group: vmware.infrastructure.cluster.x-k8s.io
  rules:
  - at: spec.template.spec
    evidence: vmware/vspheremachinetemplate.go
    rules:
    - {immutable: ., except: failureDomain, releases: ">=1.14.0", evidence: v1.14.0 adds the comparison to ValidateUpdate}
    - use: interfaces
    - use: naming

rules:
  failureDomain:
  - {immutable: ., except: [region.autoConfigure, zone.autoConfigure]}
  - only: create
    rules:
    - {at: region.type, refuse: "self == 'HostGroup'", message: is only for a zone; a region is a Datacenter or a ComputeCluster}
    - at: [region.type, zone.type]
      refuse: self == 'ComputeCluster' && spec.topology.computeCluster == ''
      message: needs topology.computeCluster
    - at: zone.type
      refuse: self == 'HostGroup' && spec.topology.hosts.vmGroupName + spec.topology.hosts.hostGroupName == ''
      message: needs topology.hosts, with a vmGroupName and a hostGroupName
    - at: topology.hosts
      refuse: self.vmGroupName + self.hostGroupName != '' && parent.computeCluster == ''
      message: needs the computeCluster that the hosts belong to
    - at: topology.networks
      refuse: size(self) > 0 && size(parent.networkConfigurations) > 0
      message: cannot be used together with networkConfigurations; keep one of them
      fix: {remove: true}
    - {at: topology.networkConfigurations.*, refuse: "self.networkName == ''", field: networkName, message: cannot be empty}

  machine:
  - use: addresses
  - use: softPowerOff
  - {only: create, use: pciDevices}
  - use: preferredRange
  - immutable: .
    except:
    - providerID
    - powerOffMode
    - guestSoftPowerOffTimeout
    - guestSoftPowerOffTimeoutSeconds
    - network.devices
    - failureDomain
    - network.preferredAPIServerCidr
  machineTemplate:
  - use: naming
  - {immutable: ., except: [failureDomain, network.preferredAPIServerCidr]}
  - only: create
    rules:
    - use: softPowerOff
    - use: pciDevices
    - use: preferredRange
    - {at: providerID, refuse: "self != ''", message: "belongs to one machine, so a template cannot have it", fix: {remove: true}}
    - at: network.devices.*.ipAddrs
      refuse: size(self) > 0
      message: would give every machine the same address, so a template cannot have it; use addressesFromPools or DHCP
      fix: {remove: true}
    - at: hardwareVersion
      refuse: "!self.matches('^(vmx-[1-9][0-9]?)?$')"
      message: must be in the form vmx-19
      fix: {value: "{{ self.matches('^[1-9][0-9]?$') ? 'vmx-' + self : '' }}"}
  vm:
  - at: metadata.name
    only: create
    refuse: spec.os == 'Windows' && size(self) > 15
    message: can have at most 15 characters on Windows
  - at: spec
    use: softPowerOff
    rules:
    - {only: create, use: addresses}
    - use: preferredRange
    - {immutable: biosUUID, onceSet: true}
    - immutable: .
      except:
      - biosUUID
      - bootstrapRef
      - thumbprint
      - powerOffMode
      - guestSoftPowerOffTimeout
      - guestSoftPowerOffTimeoutSeconds
      - network.devices
      - network.preferredAPIServerCidr

  preferredRange:
  - at: network.preferredAPIServerCidr
    only: create
    releases: "<1.16.0"
    evidence: from v1.16.0 the conversion drops it before ValidateCreate
    refuse: self != ''
    message: is no longer used
    fix: {remove: true}
  addresses:
  - {at: network.devices.*.ipAddrs.*, refuse: "!isCIDR(self)", message: "must be an address with its prefix length, such as 10.0.0.5/24"}
  softPowerOff:
  - {at: guestSoftPowerOffTimeoutSeconds, when: self != 0, use: needsTrySoft}
  - at: guestSoftPowerOffTimeout
    rules:
    - {refuse: "!isDuration(self)", message: "must be a duration with its unit, such as 5m"}
    - {when: isDuration(self) && duration(self).getSeconds() != 0, use: needsTrySoft}
  needsTrySoft:
  - {refuse: "spec.powerOffMode != 'trySoft'", message: "needs powerOffMode: trySoft", fix: {sibling: powerOffMode, value: trySoft}}
  pciDevices:
  - at: pciDevices.*
    refuse: "self.vGPUProfile == '' ? !has(self.deviceId) || !has(self.vendorId) : has(self.deviceId) || has(self.vendorId)"
    message: takes either a vGPUProfile, or both a deviceId and a vendorId
  naming:
  - at: [naming.template, namingStrategy.template]
    when: self != ''
    rules:
    - refuse: machineName(self, 'machine') == ''
      message: must be a Go template that reads only .machine.name, and calls only trimSuffix, trunc and Go's own functions
    - refuse: "!isDNSSubdomain(machineName(self, 'machine'))"
      message: gives a name such as "{{ machineName(self, 'machine') }}", and a name takes lower-case letters, digits, '-' and '.'
  interfaces:
  - at: network.interfaces
    when: has(self.primary) || has(self.secondary)
    rules:
    - {gate: MultiNetworks, caveat: it also needs networks of a kind that the network provider takes, message: is refused}
    - at: secondary.*
      refuse: self.name == 'eth0' || parent.slice(0, key).exists(other, other.name == self.name)
      field: name
      message: is taken, by the primary interface or by an earlier one
