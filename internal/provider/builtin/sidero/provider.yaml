labels: [infrastructure-sidero]
kinds: [MetalCluster, MetalMachine]
texts:
- {kinds: [Server, ServerClass], group: metal.sidero.dev, format: talos-patches}
