versions: {GCP: v1beta1}
sound:
  KubeadmControlPlane: {replicas: 3, version: v1.34.1}
  MachineDeployment: {replicas: 2, template: {spec: {version: v1.34.1}}}
  KubeadmConfigTemplate: {preKubeadmCommands: [date]}
  GCPCluster: {project: shop, region: europe-west1}
  GCPMachineTemplate: {instanceType: e2-medium}
cases:
- want: sends their traffic to port 443
  wrong: {GCPCluster: {network: {loadBalancerBackendPort: 443}}}
  right: {GCPCluster: {network: null}, Cluster: {clusterNetwork: {apiServerPort: 443}}}
- want: is no zone of europe-west1
  wrong: {GCPCluster: {failureDomains: [europe-west10-a]}}
  right: {GCPCluster: {failureDomains: [europe-west1-b]}}
- want: in another region
  wrong: {GCPCluster: {network: {subnets: [{name: a, region: us-east1}]}}, GCPMachineTemplate: {subnet: a}}
  right: {GCPMachineTemplate: {subnet: shared}}
- want: without automatic subnets
  wrong: {GCPCluster: {network: {autoCreateSubnetworks: false}}}
  right: {GCPMachineTemplate: {subnet: a}}
- want: with Autopilot
  wrong:
    GCPCluster: null
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    GCPMachineTemplate: null
    MachineDeployment: null
    MachinePool: {replicas: 2, template: {spec: {version: v1.34.1}}}
    GCPManagedMachinePool: {}
    GCPManagedControlPlane: {project: shop, location: europe-west1-b, enableAutopilot: true}
  right: {GCPManagedControlPlane: {enableAutopilot: false}}
- want: evenly over 3 zones
  wrong:
    GCPCluster: null
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    GCPMachineTemplate: null
    MachineDeployment: null
    MachinePool: {replicas: 2, template: {spec: {version: v1.34.1}}}
    GCPManagedMachinePool: {}
    GCPManagedControlPlane: {project: shop, location: europe-west1}
  right: {GCPManagedMachinePool: {nodeLocations: [europe-west1-b, europe-west1-c]}}
