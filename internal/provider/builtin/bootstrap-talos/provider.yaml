labels: [bootstrap-talos]
kinds: [TalosConfig]
releases:
- {version: v0.6.12, serves: [v1alpha2, v1alpha3]}
oldContract: {releases: "<0.7.0"}
crds:
  module: github.com/siderolabs/cluster-api-bootstrap-provider-talos
  version: v0.6.12
  sum: h1:c4BNooloe7dVyE2lE08kkUkyggCU7oy5z++PCv78mfw=
  paths: [config/crd/bases, config/webhook/manifests.yaml]
  contracts: {v1beta1: v1alpha3}
texts:
- {kinds: [TalosConfig], format: talos}
