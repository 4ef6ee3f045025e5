labels: [control-plane-kamaji]
kinds: [Kamaji]
releases:
- {version: v0.20.0, serves: [v1alpha2]}
- {version: v0.19.0, serves: [v1alpha1]}
oldContract: {releases: "<0.20.0", leftIn: v0.20.0}
