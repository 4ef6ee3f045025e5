versions: {Kamaji: v1alpha2}
sound:
  DockerCluster: {}
  DockerMachineTemplate: {}
  KamajiControlPlane: {version: v1.34.1, network: {serviceType: LoadBalancer}}
  MachineDeployment: {replicas: 1}
  KubeadmConfigTemplate: {preKubeadmCommands: [date]}
cases:
- want: no address to advertise
  wrong: {KamajiControlPlane: {network: {serviceType: NodePort}}}
  right: {KamajiControlPlane: {network: {serviceAddress: 10.0.0.2}}}
- want: reach a ClusterIP
  wrong: {KamajiControlPlane: {network: {serviceType: ClusterIP}}}
  right: {KamajiControlPlane: {network: {ingress: {hostname: api.example}}}}
- want: takes no port
  wrong: {KamajiControlPlane: {network: {certSANs: ["api.example:443"]}}}
  right: {KamajiControlPlane: {network: {certSANs: [api.example, "fd00::1"]}}}
- want: outside the Cluster's service network
  wrong:
    Cluster: {clusterNetwork: {services: {cidrBlocks: [10.96.0.0/12]}}}
    KamajiControlPlane: {network: {dnsServiceIPs: [10.43.0.10]}}
  right: {KamajiControlPlane: {network: {dnsServiceIPs: [10.96.0.10]}}}
