labels: [cluster-api-operator]
kinds: [CoreProvider, BootstrapProvider, ControlPlaneProvider, InfrastructureProvider, AddonProvider, IPAMProvider,
  RuntimeExtensionProvider]
releases:
- {version: v0.29.0, serves: [v1alpha2]}
crds:
  module: sigs.k8s.io/cluster-api-operator
  version: v0.29.0
  sum: h1:i8j3auZqWlbiTiMnHqzyFlppHAfzZuqYYlBLDD3cNe4=
  paths: [config/crd/bases, config/webhook/manifests.yaml]
