kinds: [IPPool]
ownGroup: ipam.metal3.io
