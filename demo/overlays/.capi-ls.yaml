# Two overlays of one Cluster. `capi-ls check demo/overlays` builds both, and finds a mistake in prod.
version: 1
crds: [../../examples/toy-provider.yaml]
