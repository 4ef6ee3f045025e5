labels: [infrastructure-sidero]
kinds: [MetalCluster, MetalMachine]
texts:
- {kinds: [Server, ServerClass], format: talos-patches}
