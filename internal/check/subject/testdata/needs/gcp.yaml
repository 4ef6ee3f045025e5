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
- want: must begin with a letter
  wrong: {Cluster: {metadata: {name: shop.example}}}
  right: {Cluster: {metadata: {name: shop-1}}}
- want: only small letters
  wrong: {GCPMachineTemplate: {additionalLabels: {example.com/team: shop}}}
  right: {GCPMachineTemplate: {additionalLabels: {example.com/team: null, cost_centre: shop-1}}}
- want: without a deviceType
  wrong: {GCPMachineTemplate: {additionalDisks: [{size: 50}]}}
  right: {GCPMachineTemplate: {additionalDisks: [{deviceType: pd-ssd}]}}
- want: reads the root disk's key
  wrong: {GCPMachineTemplate: {additionalDisks: [{deviceType: pd-ssd, encryptionKey: &key {keyType: Managed, managedKey: {kmsKeyName: projects/a/locations/b/keyRings/c/cryptoKeys/d}}}]}}
  right: {GCPMachineTemplate: {rootDiskEncryptionKey: *key}}
- want: cannot migrate
  wrong: {GCPMachineTemplate: {provisioningModel: Spot, onHostMaintenance: Migrate}}
  right: {GCPMachineTemplate: {provisioningModel: Standard}}
- want: must lie in one zone
  wrong: {MachinePool: {}, GCPMachinePool: {instanceType: e2-medium}}
  right: {MachinePool: {failureDomains: [europe-west1-b]}}
- want: without a network.name
  wrong:
    <<: &managed
      KubeadmControlPlane: null
      MachineDeployment: null
      GCPCluster: null
      GCPManagedControlPlane: {project: shop, location: europe-west1-b}
    GCPManagedCluster: {project: shop, region: europe-west1}
  right: {GCPManagedCluster: {network: {name: default}}}
- want: set a subnet's region
  wrong:
    <<: *managed
    GCPManagedCluster: {project: shop, region: europe-west1, network: {name: a, autoCreateSubnetworks: false, subnets: [{name: a, region: us-east1}]}}
  right: {GCPManagedCluster: {network: {subnets: [{name: a, region: europe-west1}]}}}
