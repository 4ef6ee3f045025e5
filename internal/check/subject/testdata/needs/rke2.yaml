sound:
  DockerCluster: {}
  DockerMachineTemplate: {}
  RKE2ControlPlane: {replicas: 3, version: v1.34.1+rke2r1}
  MachineDeployment: {template: {spec: {version: v1.34.1+rke2r1}}}
  RKE2ConfigTemplate: {}
cases:
- want: outside the Cluster's service network
  wrong: {Cluster: {clusterNetwork: {services: {cidrBlocks: [10.96.0.0/12]}}}, RKE2ControlPlane: {serverConfig: {clusterDNS: 10.43.0.10}}}
  right: {RKE2ControlPlane: {serverConfig: {clusterDNS: 10.96.0.10}}}
- want: ended with Kubernetes 1.24
  wrong: {RKE2ControlPlane: {agentConfig: {cisProfile: cis-1.6}}}
  right: {RKE2ControlPlane: {version: v1.24.9+rke2r1}}
- want: RKE2 has no release v1.34.1
  wrong: {MachineDeployment: {template: {spec: {version: v1.34.1}}}}
  right: {RKE2ConfigTemplate: {agentConfig: {airGapped: true}}}
- want: does not start with this taint
  wrong: {RKE2ConfigTemplate: {agentConfig: {nodeTaints: [gpu=true]}}}
  right: {RKE2ConfigTemplate: {agentConfig: {nodeTaints: ["gpu:NoSchedule"]}}}
- want: takes no namespace by default
  wrong: {RKE2ControlPlane: {serverConfig: {auditPolicySecret: {name: audit}}}}
  right: {RKE2ControlPlane: {serverConfig: {auditPolicySecret: {namespace: team}}}}
- want: begins with rke2
  wrong: {DockerMachineTemplate: null, VSphereMachineTemplate: {template: node, network: {devices: [{networkName: lan, dhcp4: true}]}}}
  right: {RKE2ControlPlane: {serverConfig: {cloudProviderName: external}}}
