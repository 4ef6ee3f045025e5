labels: [infrastructure-azure]
kinds: [Azure]
releases:
- {version: v1.26.0, serves: [v1beta1]}
- {version: v1.8.7, serves: [v1alpha3, v1alpha4, v1beta1]}
oldContract: {releases: "<1.27.0"}
crds:
  module: sigs.k8s.io/cluster-api-provider-azure
  version: v1.26.0
  sum: h1:r8j3FPec1GZ9SMx0f2Z9Pd0qXYu+qUOfR0U/TTgZ+6w=
  paths: [config/crd/bases, config/webhook/manifests.yaml]
  contracts: {v1beta1: v1beta1}
# By GetCloudProviderSecret in controllers/helpers.go.
generates:
- suffix: -azure-json
  group: infrastructure.cluster.x-k8s.io
  kinds: [AzureMachineTemplate, AzureMachinePool, AzureMachine]
  keys: [control-plane-azure.json, worker-node-azure.json, azure.json]
