# Evidence names a file in the source of Metal3's baremetal-operator, at the release below.
version: 1
readAt: v0.13.2
group: metal3.io
kinds:
- kind: BareMetalHost
  references:
  - at: bmc.credentialsName
    kind: Secret
    keys: [username, password]
    otherwise: the host is not registered
    evidence: credentialsFromSecret in internal/controller/metal3.io/baremetalhost_controller.go
  needs:
  - at: bootMACAddress
    when: self != '' && spec.bmc.address != ''
    # Two with one BMC are taken for one host under two names.
    refuse: >-
      peers(object, 'BareMetalHost', 'bootMACAddress').exists(other,
        other.metadata.namespace == object.metadata.namespace && other.spec.bmc.address != spec.bmc.address)
    message: another host has the same bootMACAddress, so Ironic registers only one of them; give each its own
    evidence: findExistingHost in pkg/provisioner/ironic/ironic.go
