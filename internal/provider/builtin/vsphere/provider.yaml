labels: [infrastructure-vsphere]
kinds: [VSphere, ProviderServiceAccount]
releases:
- {version: v1.16.1, serves: [v1beta1, v1beta2]}
- {version: v1.8.10, serves: [v1alpha3, v1alpha4, v1beta1]}
oldContract: {releases: "<1.16.0", leftIn: v1.16.0}
crds:
  module: sigs.k8s.io/cluster-api-provider-vsphere
  version: v1.16.1
  sum: h1:6fN9Df5EBtxzI5546L4kzevCyE/wM9qWv8ZS+iAU9f8=
  paths:
  - config/default/crd/bases
  - config/govmomi/webhook/manifests.yaml
  - config/supervisor/crd/bases
  - config/supervisor/webhook/manifests.yaml
  contracts: {v1beta1: v1beta1, v1beta2: v1beta2}
