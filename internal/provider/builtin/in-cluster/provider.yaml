labels: [ipam-in-cluster]
kinds: [InClusterIPPool, GlobalInClusterIPPool]
releases:
- {version: v1.0.3, serves: [v1alpha1, v1alpha2]}
oldContract: {releases: "<1.1.0"}
