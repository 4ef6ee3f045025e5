labels: [infrastructure-gcp]
kinds: [GCP, GKE]
releases:
- {version: v1.13.1, serves: [v1beta1]}
- {version: v1.5.0, serves: [v1alpha3, v1alpha4, v1beta1]}
oldContract: {releases: "<1.14.0"}
crds:
  module: sigs.k8s.io/cluster-api-provider-gcp
  version: v1.13.1
  sum: h1:l4zdwsHFwcA8CP5P4NPar9fUu5kMwucKhp2IQBHduJs=
  paths: [config/crd/bases, config/webhook/manifests.yaml]
  contracts: {v1beta1: v1beta1}
