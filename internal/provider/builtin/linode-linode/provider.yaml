labels: [infrastructure-linode-linode]
kinds: [Linode]
releases:
- {version: v0.10.10, serves: [v1alpha2]}
- {version: v0.7.1, serves: [v1alpha1, v1alpha2]}
