# Only the roles of this provider's kind are known.
version: 1
group: infrastructure.cluster.x-k8s.io
kinds:
- {kind: VCluster, roles: [control plane], evidence: the provider's template names one VCluster in both references of its Cluster}
