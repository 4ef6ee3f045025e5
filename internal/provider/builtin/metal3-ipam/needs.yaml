# Evidence names a file in the source of Metal3's ip-address-manager, at the release below.
version: 1
readAt: v1.13.2
group: ipam.metal3.io
kinds:
- kind: IPPool
  facts:
    # GetIPAddress in api/v1alpha1/utils.go. A subnet counts in full, so this may be more than the pool gives.
    ranges: >-
      spec.pools.all(p, has(p.start) && has(p.end) || has(p.subnet)) ?
      spec.pools.map(p, has(p.start) && has(p.end) ? p.start + '-' + p.end : p.subnet) : unknown
  needs:
  - at: pools.*.end
    refuse: isIP(self) && isIP(parent.start) && addressCount(parent.start + '-' + self) == 0
    message: the range ends before it starts, so it gives no address; swap start and end
    evidence: GetIPAddress in api/v1alpha1/utils.go; metal3-io/ip-address-manager#1091
  - at: preAllocations.*
    when: isIP(self)
    evidence: allocateAddress in ipam/ippool_manager.go; metal3-io/ip-address-manager#1440
    rules:
    - refuse: "size(text(parent).split(': ' + self + '\\n')) > 2"
      message: "{{ self }} is set aside for another claim too, so only one gets an address; give each its own"
    - refuse: sharedAddress(self, object.ranges) == ''
      message: "{{ self }} lies in none of the pools, so its claim gets no address; add a range that holds it"
  - at: namePrefix
    refuse: >-
      peers(object, 'IPPool', 'namePrefix').exists(other, other.metadata.namespace == object.metadata.namespace &&
        object.metadata.namespace != '' && sharedAddress(object.ranges, other.ranges) != '')
    message: >-
      another pool has this namePrefix and some of these addresses, so their IPAddresses get the same names and a claim waits for ever;
      give each its own prefix
    evidence: formatAddressName in ipam/ippool_manager.go; metal3-io/ip-address-manager#1437
