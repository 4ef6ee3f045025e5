# Cluster API itself. Its code is linked, so only the releases that serve older API versions are here.
# needs.yaml has its contracts, and the agreements that hold across providers.
labels: [cluster-api]
releases:
- {version: v1.5.8, serves: [v1alpha4, v1beta1]}
- {version: v1.4.9, serves: [v1alpha3, v1alpha4, v1beta1]}
