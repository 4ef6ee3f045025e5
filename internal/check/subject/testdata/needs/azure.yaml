versions: {Azure: v1beta1}
sound:
  KubeadmControlPlane: {replicas: 3, version: v1.34.1}
  MachineDeployment: {replicas: 2, template: {spec: {version: v1.34.1}}}
  KubeadmConfigTemplate: {preKubeadmCommands: [date]}
  AzureCluster: {location: westeurope, identityRef: {kind: AzureClusterIdentity, name: demo}}
  AzureClusterIdentity: {type: WorkloadIdentity, clientID: a, tenantID: b, allowedNamespaces: {}}
  AzureMachineTemplate: {vmSize: Standard_D2s_v3, osDisk: {osType: Linux}}
cases:
- want: sends their traffic to port 443
  wrong: {Cluster: {clusterNetwork: {apiServerPort: 443}}}
  right:
    KubeadmControlPlane: {kubeadmConfigSpec: {initConfiguration: {localAPIEndpoint: {bindPort: 443}}, joinConfiguration: {controlPlane: {localAPIEndpoint: {bindPort: 443}}}}}
- want: dial port 9345
  wrong:
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    RKE2ControlPlane: {replicas: 3, version: v1.34.1+rke2r1, serverConfig: {cloudProviderName: external}}
    RKE2ConfigTemplate: {}
    MachineDeployment: {template: {spec: {version: v1.34.1+rke2r1}}}
  right: {AzureCluster: {networkSpec: {additionalAPIServerLBPorts: [{name: join, port: 9345}]}}}
- want: westeurope-1 is no zone
  wrong: {MachineDeployment: {template: {spec: {failureDomain: westeurope-1}}}}
  right: {MachineDeployment: {template: {spec: {failureDomain: "1"}}}}
- want: does not allow this namespace
  wrong: {AzureClusterIdentity: {allowedNamespaces: {list: [other]}}}
  right: {AzureClusterIdentity: {allowedNamespaces: {selector: {matchLabels: {a: b}}}}}
- want: both a name and a namespace
  wrong: {AzureClusterIdentity: {type: ServicePrincipal, clientSecret: {name: a}}}
  right: {AzureClusterIdentity: {clientSecret: {namespace: team}}}
- want: several subnets
  wrong: {AzureCluster: {networkSpec: {subnets: [{name: a, role: node}, {name: b, role: node}]}}}
  right: {AzureMachineTemplate: {networkInterfaces: [{subnetName: a}]}}
- want: TrustedLaunch
  wrong: {AzureMachineTemplate: {securityProfile: {uefiSettings: {secureBootEnabled: true}}}}
  right: {AzureMachineTemplate: {securityProfile: {securityType: TrustedLaunch}}}
- want: mode System
  wrong:
    AzureCluster: null
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    AzureMachineTemplate: null
    MachineDeployment: null
    MachinePool: {replicas: 2, template: {spec: {version: v1.34.1}}}
    AzureManagedControlPlane: {version: v1.34.1}
    AzureManagedMachinePool: {mode: User, sku: a}
  right: {AzureManagedMachinePool: {mode: System}}
- want: an agent pool needs
  wrong:
    MachineDeployment: null
    MachinePool: {replicas: 2, template: {spec: {version: v1.34.1}}}
    AzureManagedMachinePool: {mode: System, sku: a}
  right:
    AzureCluster: null
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    AzureMachineTemplate: null
    AzureManagedControlPlane: {version: v1.34.1}
- want: use an AzureASOManagedControlPlane
  wrong: {MachineDeployment: null, MachinePool: {replicas: 2, template: {spec: {version: v1.34.1}}}, AzureASOManagedMachinePool: {}}
  right:
    AzureCluster: null
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    AzureMachineTemplate: null
    AzureASOManagedControlPlane: {}
    AzureASOManagedCluster: {}
- want: use an AzureASOManagedCluster
  wrong:
    AzureCluster: null
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    AzureMachineTemplate: null
    AzureASOManagedControlPlane: {}
    AzureManagedCluster: {}
  right: {AzureManagedCluster: null, AzureASOManagedCluster: {}}
- want: with a digit first
  wrong: {Cluster: {metadata: {name: 1st}}}
  right: {AzureCluster: {networkSpec: {apiServerLB: {type: Internal}}}}
- want: the same priority and direction
  wrong:
    AzureCluster:
      networkSpec:
        subnets:
        - {name: a, role: cluster, securityGroup: {name: a, securityRules: [&rule {name: a, description: a, protocol: Tcp, direction: Inbound, priority: 200}, {name: b, description: a, protocol: Tcp, direction: Inbound, priority: 200}]}}
  right:
    AzureCluster: {networkSpec: {subnets: [{name: a, role: cluster, securityGroup: {name: a, securityRules: [*rule, {name: b, description: a, protocol: Tcp, direction: Outbound, priority: 200}]}}]}}
- want: no data disk at LUN 0
  wrong: {KubeadmControlPlane: {kubeadmConfigSpec: {diskSetup: {partitions: [{device: /dev/disk/azure/scsi1/lun0, layout: true}]}}}}
  right: {AzureMachineTemplate: {dataDisks: [{nameSuffix: etcd, diskSizeGB: 64, lun: 0}]}}
- want: refuses its dots
  wrong: {AzureManagedControlPlane/a.b: &aks {version: v1.34.1, location: westeurope, resourceGroupName: a, identityRef: {kind: AzureClusterIdentity, name: demo}}}
  right: {AzureManagedControlPlane/a.b: null, AzureManagedControlPlane/a-b: *aks}
- want: overlaps the nodes' subnet
  wrong:
    <<: &managed {KubeadmControlPlane: null, MachineDeployment: null, AzureCluster: null, AzureManagedCluster: {}, AzureManagedControlPlane: *aks}
    Cluster: {clusterNetwork: {services: {cidrBlocks: [10.240.0.0/20]}}}
  right: {Cluster: {clusterNetwork: {services: {cidrBlocks: [10.0.0.0/20]}}}}
- want: for itself
  wrong: {<<: *managed, Cluster: {clusterNetwork: {services: {cidrBlocks: [172.31.0.0/20]}}}}
  right: {Cluster: {clusterNetwork: {services: {cidrBlocks: [172.29.0.0/20]}}}}
- want: no size has an empty name
  wrong: {AzureMachineTemplate: {vmSize: ""}}
  right: {AzureMachineTemplate: {vmSize: Standard_B2s}}
