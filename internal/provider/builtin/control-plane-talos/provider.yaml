labels: [control-plane-talos]
kinds: [TalosControlPlane]
releases:
- {version: v0.5.12, serves: [v1alpha3]}
oldContract: {releases: "<0.6.0"}
texts:
- {kinds: [TalosControlPlane], at: controlPlaneConfig.*, format: talos}
