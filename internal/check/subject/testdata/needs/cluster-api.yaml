sound:
  KubeadmControlPlane: {replicas: 3, version: v1.34.1}
  MachineDeployment: {replicas: 2, template: {spec: {version: v1.34.1}}}
  KubeadmConfigTemplate: {preKubeadmCommands: [date]}
  DockerCluster: {}
  DockerMachineTemplate: {}
cases:
- want: whatever its value
  wrong: {Cluster: {metadata: {annotations: {cluster.x-k8s.io/paused: "false"}}}}
  right: {Cluster: {metadata: {annotations: {cluster.x-k8s.io/paused: "true"}}}}
- want: as a label it does nothing
  wrong: {MachineDeployment: {metadata: {labels: {cluster.x-k8s.io/paused: ""}}}}
  right: {MachineDeployment: {metadata: {annotations: {cluster.x-k8s.io/paused: ""}}}}
- want: only on the control plane
  wrong: {Cluster: {metadata: {annotations: {controlplane.cluster.x-k8s.io/skip-coredns: ""}}}}
  right: {Cluster: null, KubeadmControlPlane: {metadata: {annotations: {controlplane.cluster.x-k8s.io/skip-coredns: ""}}}}
- want: both a min-size and a max-size
  wrong: {MachineDeployment: {metadata: {annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "5"}}}}
  right: {MachineDeployment: {metadata: {annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"}}}}
- want: here they do nothing
  wrong: {MachineDeployment: {template: {metadata: {annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "5"}}}}}
  right:
    MachineDeployment: {metadata: {annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1", cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "5"}}}
- want: only the first node listens
  wrong: {KubeadmControlPlane: {kubeadmConfigSpec: {initConfiguration: {localAPIEndpoint: {bindPort: 443}}}}}
  right:
    KubeadmControlPlane: {kubeadmConfigSpec: {initConfiguration: {localAPIEndpoint: {bindPort: 443}}, joinConfiguration: {controlPlane: {localAPIEndpoint: {bindPort: 443}}}}}
- want: bootstrap them with an RKE2ConfigTemplate
  wrong: {KubeadmControlPlane: null, RKE2ControlPlane: {version: v1.34.1+rke2r1}}
  right: {RKE2ControlPlane: null, KamajiControlPlane: {version: v1.34.1}}
- want: only for K0sControlPlane and K0smotronControlPlane
  wrong: {KubeadmConfigTemplate: null, K0sWorkerConfigTemplate: {}}
  right: {KubeadmControlPlane: null, K0smotronControlPlane: {version: v1.34.1}}
- want: write a bare name or address
  wrong: {Cluster: {controlPlaneEndpoint: {host: "https://api.example", port: 6443}}}
  right: {Cluster: {controlPlaneEndpoint: {host: "fd00::10"}}}
- want: write a bare name or address
  wrong: {DockerCluster: {controlPlaneEndpoint: {host: "api.example:6443", port: 6443}}}
  right: {DockerCluster: {controlPlaneEndpoint: {host: api.example}}}
- want: only the first node has cloud-provider
  wrong:
    MachineDeployment: null
    KubeadmControlPlane:
      kubeadmConfigSpec:
        initConfiguration: &outside {nodeRegistration: {kubeletExtraArgs: [{name: cloud-provider, value: external}]}}
        joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: max-pods, value: "50"}]}}
  right: {KubeadmControlPlane: {kubeadmConfigSpec: {joinConfiguration: *outside}}}
- want: Machines are made without end
  wrong:
    MachineDeployment:
      selector: {matchLabels: &named {cluster.x-k8s.io/deployment-name: blue}}
      template: {metadata: {labels: *named}}
  right: {MachineDeployment: {metadata: {name: blue}}}
