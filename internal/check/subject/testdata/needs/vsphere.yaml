versions: {InCluster: v1alpha2, Global: v1alpha2}
sound:
  KubeadmControlPlane: {replicas: 3, version: v1.34.1}
  MachineDeployment: {replicas: 2, template: {spec: {version: v1.34.1}}}
  KubeadmConfigTemplate: {preKubeadmCommands: [date]}
  VSphereCluster: {server: vc, controlPlaneEndpoint: {host: 10.0.0.2, port: 6443}}
  VSphereMachineTemplate: {server: vc, template: node, network: {devices: [{networkName: lan, dhcp4: true}]}}
cases:
- want: allows no namespace
  wrong: {VSphereCluster: {identityRef: {kind: VSphereClusterIdentity, name: demo}}, VSphereClusterIdentity: {secretName: a}}
  right: {VSphereClusterIdentity: {allowedNamespaces: {selector: {}}}}
- want: waits for an endpoint
  wrong: {VSphereCluster: {controlPlaneEndpoint: null}}
  right: {Cluster: {controlPlaneEndpoint: {host: api.example, port: 6443}}}
- want: has the same endpoint
  wrong: {VSphereCluster/other: {server: vc, controlPlaneEndpoint: {host: 10.0.0.2, port: 6443}}}
  right: {VSphereCluster/other: {server: far}}
- want: has the server vc
  wrong: {VSphereCluster: {failureDomainSelector: {}}, VSphereDeploymentZone/north: {server: far}}
  right: {VSphereDeploymentZone/south: {server: vc}}
- want: hall is a VSphereFailureDomain
  wrong:
    VSphereDeploymentZone/north: {server: vc, failureDomain: hall}
    VSphereFailureDomain/hall: {}
    MachineDeployment: {template: {spec: {failureDomain: hall}}}
  right: {MachineDeployment: {template: {spec: {failureDomain: north}}}, VSphereCluster: {failureDomainSelector: {}}}
- want: no DHCP, address or pool
  wrong: {VSphereMachineTemplate: {network: {devices: [{networkName: lan, dhcp4: false}]}}}
  right: {VSphereMachineTemplate: {network: {devices: [{networkName: lan, skipIPAllocation: true}]}}}
- want: has another gateway
  wrong:
    InClusterIPPool: {addresses: [10.0.0.10-10.0.0.50], prefix: 24, gateway: 10.0.0.1}
    VSphereMachineTemplate: {network: {devices: [{networkName: lan, gateway4: 10.0.0.254, addressesFromPools: [{apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: demo}]}]}}
  right:
    VSphereMachineTemplate: {network: {devices: [{networkName: lan, gateway4: 10.0.0.1, addressesFromPools: [{apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: demo}]}]}}
- want: the pool has 4 addresses
  wrong:
    InClusterIPPool: {addresses: [10.0.0.10-10.0.0.13], prefix: 24, gateway: 10.0.0.1}
    VSphereMachineTemplate: {network: {devices: [{networkName: lan, addressesFromPools: [{apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: demo}]}]}}
  right: {InClusterIPPool: {addresses: [10.0.0.10-10.0.0.15], prefix: 24, gateway: 10.0.0.1}}
- want: take all 5 addresses
  wrong:
    InClusterIPPool: {addresses: [10.0.0.10-10.0.0.14], prefix: 24, gateway: 10.0.0.1}
    VSphereMachineTemplate: {network: {devices: [{networkName: lan, addressesFromPools: [{apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: demo}]}]}}
  right:
    KubeadmControlPlane: {rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0}}}}
    MachineDeployment: {rollout: {strategy: {type: OnDelete}}}
- want: the pool holds 10.0.0.2
  wrong:
    InClusterIPPool: {addresses: [10.0.0.0/25], prefix: 24, gateway: 10.0.0.1}
    VSphereMachineTemplate: {network: {devices: [{networkName: lan, addressesFromPools: [{apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: demo}]}]}}
  right: {InClusterIPPool: {excludedAddresses: [10.0.0.2]}}
- want: lie in the Cluster's pod or service network
  wrong:
    InClusterIPPool: {addresses: [10.0.0.10-10.0.0.50], prefix: 24, gateway: 10.0.0.1}
    VSphereMachineTemplate: {network: {devices: [{networkName: lan, addressesFromPools: [{apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: demo}]}]}}
    Cluster: {clusterNetwork: {pods: {cidrBlocks: [10.0.0.0/16]}}}
  right: {Cluster: {clusterNetwork: {pods: {cidrBlocks: [10.1.0.0/16]}}}}
- want: another pool on the same network
  wrong:
    InClusterIPPool: {addresses: [10.0.0.10-10.0.0.50], prefix: 24, gateway: 10.0.0.1}
    VSphereMachineTemplate: {network: {devices: [{networkName: lan, addressesFromPools: [{apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: demo}]}]}}
    GlobalInClusterIPPool/all: {addresses: [10.0.0.48/29], prefix: 24, gateway: 10.0.0.1}
    VSphereMachineTemplate/other: {server: vc, network: {devices: [{networkName: lan, addressesFromPools: [{kind: GlobalInClusterIPPool, name: all}]}]}}
  right: {GlobalInClusterIPPool/all: {excludedAddresses: [10.0.0.48-10.0.0.50]}}
- want: kube-vip serves 10.0.0.3
  wrong: {KubeadmControlPlane: {kubeadmConfigSpec: {files: [{path: /a, content: "# kube-vip\n- name: address\n  value: 10.0.0.3\n"}]}}}
  right: {KubeadmControlPlane: {kubeadmConfigSpec: {files: [{path: /a, content: "# kube-vip\n- name: address\n  value: 10.0.0.2\n"}]}}}
- want: passes it unchanged
  wrong:
    KubeadmControlPlane: {kubeadmConfigSpec: {files: [{path: /a, content: "# kube-vip\n- name: address\n  value: 10.0.0.2\n"}]}}
    VSphereCluster: {controlPlaneEndpoint: {port: 443}}
  right:
    KubeadmControlPlane: {kubeadmConfigSpec: {files: [{path: /a, content: "# kube-vip lb_enable\n- name: address\n  value: 10.0.0.2\n"}]}}
- want: get no provider ID
  wrong:
    KubeadmControlPlane:
      kubeadmConfigSpec: {joinConfiguration: &external {nodeRegistration: {kubeletExtraArgs: [{name: cloud-provider, value: external}]}}}
  right: {KubeadmConfigTemplate: {joinConfiguration: *external}}
- want: the same MAC address
  wrong: {VSphereMachineTemplate: {network: {devices: [{networkName: lan, dhcp4: true, macAddr: "00:50:56:00:00:01"}]}}}
  right: {KubeadmControlPlane: {replicas: 1}, MachineDeployment: null}
- want: without a failureDomainSelector
  wrong:
    VSphereDeploymentZone/north: {server: vc, failureDomain: hall, controlPlane: true}
    MachineDeployment: {template: {spec: {failureDomain: north}}}
  right: {VSphereCluster: {failureDomainSelector: {}}}
- want: only one can own it
  wrong:
    VSphereCluster: {identityRef: {kind: Secret, name: login}}
    VSphereCluster/other: {server: vc, identityRef: {kind: Secret, name: login}, controlPlaneEndpoint: {host: 10.0.0.3, port: 6443}}
  right: {VSphereCluster/other: {metadata: {namespace: far}}}
- want: goes to no IPAM provider
  wrong: {VSphereMachineTemplate: {network: {devices: [{networkName: lan, addressesFromPools: [{apiGroup: cluster.x-k8s.io, kind: InClusterIPPool, name: a}]}]}}}
  right: {VSphereMachineTemplate: {network: {devices: [{networkName: lan, addressesFromPools: [{apiGroup: ipam.metal3.io, kind: IPPool, name: a}]}]}}}
- want: do not fill sockets
  wrong: {VSphereMachineTemplate: {numCPUs: 6, numCoresPerSocket: 4}}
  right: {VSphereMachineTemplate: {numCPUs: 8}}
- want: keeps the disk of its snapshot
  wrong: {VSphereMachineTemplate: {snapshot: base, diskGiB: 200}}
  right: {VSphereMachineTemplate: {cloneMode: fullClone}}
- want: 10.0.0.2 lies in the Cluster's service network
  wrong: {Cluster: {clusterNetwork: {services: {cidrBlocks: [10.0.0.0/20]}}}}
  right: {Cluster: {clusterNetwork: {services: {cidrBlocks: [10.0.16.0/20]}}}}
