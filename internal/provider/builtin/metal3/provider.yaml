labels: [infrastructure-metal3]
kinds: [Metal3]
releases:
- {version: v1.13.2, serves: [v1beta1, v1beta2]}
- {version: v1.5.3, serves: [v1alpha5, v1beta1]}
- {version: v0.5.5, serves: [v1alpha4, v1alpha5]}
oldContract: {releases: "<1.13.0", leftIn: v1.13.0}
crds:
  module: github.com/metal3-io/cluster-api-provider-metal3
  version: v1.13.2
  sum: h1:qYIXaHZp3Tcn2Taf+LZZ7rjATyKLVjguMS39pC640pw=
  paths: [config/crd/bases, config/webhook/manifests.yaml]
  contracts: {v1beta1: v1beta1, v1beta2: v1beta2}
