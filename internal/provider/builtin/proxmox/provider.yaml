labels: [infrastructure-proxmox]
kinds: [Proxmox]
releases:
- {version: v0.9.0, serves: [v1alpha1, v1alpha2]}
oldContract: {releases: "<0.8.0", leftIn: v0.8.0}
crds:
  module: github.com/ionos-cloud/cluster-api-provider-proxmox
  version: v0.9.0
  sum: h1:ZaCkjLHRPzBGn99GttQjeQCf7Z4HfhG04PyItO64CxE=
  paths: [config/crd/bases, config/webhook/manifests.yaml]
  contracts: {v1beta1: v1alpha2, v1beta2: v1alpha2}
