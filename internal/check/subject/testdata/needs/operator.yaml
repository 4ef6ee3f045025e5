versions: {Core: v1alpha2, Infra: v1alpha2}
sound:
  CoreProvider/cluster-api: {}
  InfrastructureProvider/aws: {version: v2.11.1}
cases:
- want: must be named cluster-api
  wrong: {CoreProvider: {}}
  right: {CoreProvider: {metadata: {name: cluster-api, namespace: other}}}
- want: lists no InfrastructureProvider named capa
  wrong: {InfrastructureProvider/capa: {}}
  right: {InfrastructureProvider/capa: {fetchConfig: {oci: images.example/capa}}}
- want: no semantic version
  wrong: {InfrastructureProvider/aws: {version: v2.11}}
  right: {InfrastructureProvider/aws: {version: 2.11.1-rc.0}}
- want: fetches only from
  wrong: {InfrastructureProvider/aws: {fetchConfig: {url: "https://files.example/a.yaml"}}}
  right: {InfrastructureProvider/aws: {fetchConfig: {url: "https://gitlab-eu.example/api/v4/projects/a/packages/generic/b/v1/c.yaml"}}}
- want: OWNER/REPOSITORY
  wrong: {InfrastructureProvider/aws: {fetchConfig: {url: "https://github.com/a/b/releases"}}}
  right: {InfrastructureProvider/aws: {fetchConfig: {url: "https://github.com/a/b/releases/latest/c.yaml"}}}
- want: is a variable of clusterctl
  wrong: {InfrastructureProvider/aws: {manager: {featureGates: {EXP_MACHINE_POOL: true}}}}
  right: {InfrastructureProvider/aws: {manager: {featureGates: {EXP_MACHINE_POOL: null, MachinePool: true, EKSEnableIAM: true}}}}
- want: an infrastructure provider's gate
  wrong: {CoreProvider/cluster-api: {manager: {featureGates: {EKSEnableIAM: true}}}}
  right: {CoreProvider/cluster-api: {manager: {featureGates: {EKSEnableIAM: null, KubeadmBootstrapFormatIgnition: true}}}}
- want: has no --feature-gates
  wrong: {InfrastructureProvider/metal3: {version: v1.13.2, manager: {featureGates: {MachinePool: true}}}}
  right: {InfrastructureProvider/metal3: {manager: {featureGates: null}}}
