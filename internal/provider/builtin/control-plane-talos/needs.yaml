# Evidence names a file in the source of cluster-api-control-plane-provider-talos, at the release below.
version: 1
readAt: v0.5.12
group: controlplane.cluster.x-k8s.io
kinds:
- kind: TalosControlPlane
  bootstrap: {kind: TalosConfig, at: controlPlaneConfig.controlplane}
  facts:
    apiPort: "text(spec.controlPlaneConfig).matches('localAPIServerPort|secure-port') ? unknown : 6443"
    # controllers/configs.go dials the Talos API of each Machine.
    joinPorts: "[50000]"
    workers: "'a TalosConfigTemplate'"
