labels: [bootstrap-k0sproject-k0smotron, control-plane-k0sproject-k0smotron, infrastructure-k0sproject-k0smotron]
kinds: [K0s, RemoteCluster, RemoteMachine, PooledRemoteMachine]
releases:
- {version: v2.1.0, serves: [v1beta1, v1beta2]}
oldContract: {releases: "<2.0.0", leftIn: v2.0.0}
texts:
- {kinds: [K0sControllerConfig], at: k0s, format: outline, program: k0s}
- {kinds: [K0sControlPlane], at: k0sConfigSpec.k0s, format: outline, program: k0s}
- {kinds: [K0smotronControlPlane], at: k0sConfig, format: outline, program: k0s}
