# Evidence names a file in the source of cluster-api-ipam-provider-in-cluster, at the release below.
version: 1
readAt: v1.0.3
group: ipam.cluster.x-k8s.io
kinds:
- kind: InClusterIPPool
  facts: &facts
    # PoolSpecToIPSet in internal/poolutil/pool.go, which also leaves out the two ends of the subnet.
    ranges: "has(spec.addresses) ? addressesWithout(spec.addresses, [spec.excludedAddresses, spec.gateway]) : unknown"
    networks: users(object).filter(user, has(user.networks)).map(user, user.networks).flatten()
  needs: [{use: pool}]
- kind: GlobalInClusterIPPool
  facts: *facts
  needs: [{use: pool}]

rules:
  pool:
  - at: addresses
    refuse: >-
      (peers(object, 'InClusterIPPool', 'gateway') + peers(object, 'GlobalInClusterIPPool', 'gateway')).exists(other,
        sharedAddress(object.ranges, other.ranges) != '' && other.networks.exists(network, network in object.networks))
    message: another pool on the same network holds some of these addresses too, so two nodes can get one; give each its own range
    evidence: kubernetes-sigs/cluster-api-ipam-provider-in-cluster#272
