labels: [infrastructure-vcluster]
kinds: [VCluster]
