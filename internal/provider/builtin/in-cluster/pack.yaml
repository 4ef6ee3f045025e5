# Evidence names a file in the source of cluster-api-ipam-provider-in-cluster, at the release below.
version: 1
readAt: v1.0.3
group: ipam.cluster.x-k8s.io
kinds:
- kind: InClusterIPPool
  rules: [{at: spec, use: pool}]
- kind: GlobalInClusterIPPool
  rules: [{at: spec, use: pool}]

rules:
  pool:
  - versions: [v1alpha2]
    evidence: internal/webhooks/inclusterippool.go
    rules:
    - {at: addresses, refuse: size(self) == 0, message: "needs an address, a range or a CIDR range"}
    - {at: gateway, refuse: "self != '' && !isIP(self)", message: must be an IP address}
    - at: [addresses.*, excludedAddresses.*]
      refuse: "!isCIDR(self) && !self.split('-', 2).all(end, isIP(end))"
      message: must be an address, a CIDR range, or two addresses joined by "-"
    - at: [addresses.*, excludedAddresses.*, gateway]
      refuse: self != '' && size(spec.addresses) > 0 && self.contains(':') != spec.addresses[0].contains(':')
      message: is of another IP family than the first of addresses
    - at: addresses.*
      when: has(spec.prefix)
      refuse: >-
        cel.bind(subnet, spec.addresses[0].split('-')[0].split('/')[0] + '/' + string(spec.prefix),
          isCIDR(subnet) && !self.split('-').all(end, inRange(end, subnet)))
      message: does not lie in one subnet of length {{ spec.prefix }} with the first of addresses
