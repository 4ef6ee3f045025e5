versions: {Proxmox: v1alpha2, Talos: v1alpha3}
sound:
  KubeadmControlPlane: {replicas: 3, version: v1.34.1}
  MachineDeployment: {replicas: 2, template: {spec: {version: v1.34.1}}}
  KubeadmConfigTemplate: {preKubeadmCommands: [date]}
  ProxmoxCluster:
    controlPlaneEndpoint: {host: 10.0.0.2, port: 6443}
    allowedNodes: [pve1]
    dnsServers: [10.0.0.1]
    ipv4Config: {addresses: [10.0.0.10-10.0.0.50], prefix: 24, gateway: 10.0.0.1}
  ProxmoxMachineTemplate: {sourceNode: pve1, templateID: 100, network: {networkDevices: [{name: net0, bridge: vmbr0}]}}
cases:
- want: 4 addresses for 5 Machines
  wrong: {ProxmoxCluster: {ipv4Config: {addresses: [10.0.0.10-10.0.0.13]}}}
  right: {MachineDeployment: {replicas: 0}}
- want: take all 5 addresses
  wrong: {ProxmoxCluster: {ipv4Config: {addresses: [10.0.0.10-10.0.0.14]}}}
  right: {ProxmoxCluster: {ipv4Config: {addresses: [10.0.0.10-10.0.0.15]}}}
- want: another Cluster on the same hosts
  wrong: {ProxmoxCluster/other: {allowedNodes: [pve1], ipv4Config: {addresses: [10.0.0.50-10.0.0.60], prefix: 24, gateway: 10.0.0.1}}}
  right: {ProxmoxCluster/other: {allowedNodes: [far1]}}
- want: supplies no endpoint
  wrong: {ProxmoxCluster: {externalManagedControlPlane: true, controlPlaneEndpoint: null}}
  right: {KubeadmControlPlane: null, KamajiControlPlane: {version: v1.34.1}}
- want: status of cloud-init
  wrong:
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    TalosConfigTemplate: {generateType: worker}
    TalosControlPlane: {version: v1.34.1, controlPlaneConfig: {controlplane: {generateType: controlplane}}}
  right: {ProxmoxMachineTemplate: {checks: {skipQemuGuestAgent: true}}}
- want: no metadata key provider_id
  wrong: {KubeadmConfigTemplate: {preKubeadmCommands: ["echo {{ ds.meta_data.provider_id }}"]}}
  right: {ProxmoxMachineTemplate: {metadataSettings: {providerIDInjection: true}}}
- want: gives to nodes
  wrong: {Cluster: {clusterNetwork: {pods: {cidrBlocks: [10.0.0.0/16]}}}}
  right: {Cluster: {clusterNetwork: {pods: {cidrBlocks: [10.1.0.0/16]}}}}
- want: only on shared storage
  wrong: {ProxmoxCluster: {allowedNodes: [pve1, pve2]}, ProxmoxMachineTemplate: {storage: local-lvm}}
  right: {ProxmoxMachineTemplate: {allowedNodes: [pve1]}}
- want: the range has 4 IDs
  wrong: {ProxmoxMachineTemplate: {vmIDRange: {start: 200, end: 203}}}
  right: {ProxmoxMachineTemplate: {vmIDRange: {end: 204}}}
