sound:
  RemoteCluster: {}
  RemoteMachineTemplate: {pool: rack}
  K0sControlPlane: {replicas: 1, version: v1.34.1+k0s.0}
  MachineDeployment: {replicas: 1}
  K0sWorkerConfigTemplate: {version: v1.34.1+k0s.0}
cases:
- want: with --single
  wrong: {K0sControlPlane: {k0sConfigSpec: {args: [--single]}}}
  right: {MachineDeployment: null}
- want: a later minor
  wrong: {K0sWorkerConfigTemplate: {version: v1.35.0+k0s.0}}
  right: {K0sWorkerConfigTemplate: {version: v1.34.2+k0s.0}}
- want: fewer PooledRemoteMachines
  wrong: {PooledRemoteMachine/a: {pool: rack}, PooledRemoteMachine/b: {pool: other}}
  right: {PooledRemoteMachine/b: {pool: rack}}
- want: reach a ClusterIP
  wrong: {K0sControlPlane: null, K0smotronControlPlane: {version: v1.34.1, service: {type: ClusterIP}}}
  right: {RemoteMachineTemplate: null, KubevirtMachineTemplate: {}}
- want: becomes a node port
  wrong: {K0sControlPlane: null, K0smotronControlPlane: {version: v1.34.1-k0s.0, service: {type: NodePort, apiPort: 6443}}}
  right: {K0smotronControlPlane: {service: {type: LoadBalancer}}}
