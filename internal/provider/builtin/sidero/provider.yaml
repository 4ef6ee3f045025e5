labels: [infrastructure-sidero]
kinds: [MetalCluster, MetalMachine]
