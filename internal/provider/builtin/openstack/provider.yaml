labels: [infrastructure-openstack]
kinds: [OpenStack]
releases:
- {version: v0.14.7, serves: [v1beta1]}
- {version: v0.11.8, serves: [v1alpha7, v1beta1]}
- {version: v0.10.8, serves: [v1alpha6, v1alpha7, v1beta1]}
- {version: v0.9.2, serves: [v1alpha5, v1alpha6, v1alpha7]}
- {version: v0.7.3, serves: [v1alpha3, v1alpha4, v1alpha5, v1alpha6]}
oldContract: {releases: "<0.15.0"}
crds:
  module: sigs.k8s.io/cluster-api-provider-openstack
  version: v0.14.7
  sum: h1:paxhYMaCVkoOBBL3IL02Su2x+/ocXOxqNgZ0AyG2KSI=
  paths: [config/crd/bases, config/webhook/manifests.yaml]
  contracts: {v1beta1: v1beta1}
