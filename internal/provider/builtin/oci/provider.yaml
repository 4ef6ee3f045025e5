labels: [infrastructure-oci]
kinds: [OCI]
releases:
- {version: v0.24.0, serves: [v1beta1, v1beta2]}
oldContract: {releases: "<0.25.0"}
