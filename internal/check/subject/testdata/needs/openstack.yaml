versions: {OpenStack: v1beta1}
sound:
  KubeadmControlPlane: {replicas: 3, version: v1.34.1}
  MachineDeployment: {replicas: 2, template: {spec: {version: v1.34.1}}}
  KubeadmConfigTemplate: {preKubeadmCommands: [date]}
  OpenStackCluster: {identityRef: {name: a, cloudName: b}, apiServerLoadBalancer: {enabled: true}, managedSubnets: [{cidr: 10.6.0.0/24}]}
  OpenStackMachineTemplate: {flavor: medium, image: {filter: {name: node}}}
cases:
- want: sends their traffic to port 443
  wrong: {OpenStackCluster: {apiServerPort: 443}}
  right:
    KubeadmControlPlane: {kubeadmConfigSpec: {initConfiguration: {localAPIEndpoint: {bindPort: 443}}, joinConfiguration: {controlPlane: {localAPIEndpoint: {bindPort: 443}}}}}
- want: dial port 9345
  wrong:
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    RKE2ControlPlane: {replicas: 3, version: v1.34.1+rke2r1, serverConfig: {cloudProviderName: external}}
    RKE2ConfigTemplate: {}
    MachineDeployment: {template: {spec: {version: v1.34.1+rke2r1}}}
  right: {OpenStackCluster: {apiServerLoadBalancer: {additionalPorts: [9345]}}}
- want: needs port 50000 open
  wrong:
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    TalosConfigTemplate: {generateType: worker}
    TalosControlPlane: {version: v1.34.1, controlPlaneConfig: {controlplane: {generateType: controlplane}}}
    OpenStackCluster: {managedSecurityGroups: {allNodesSecurityGroupRules: [{name: a, direction: ingress, portRangeMin: 179, portRangeMax: 179}]}}
  right: {OpenStackMachineTemplate: {securityGroups: [{filter: {name: talos}}]}}
- want: no rule for a CNI
  wrong: {OpenStackCluster: {managedSecurityGroups: {}}}
  right: {OpenStackCluster: {managedSecurityGroups: {allowAllInClusterTraffic: true}}}
- want: no group for a bastion
  wrong:
    OpenStackCluster: {managedSecurityGroups: {allNodesSecurityGroupRules: [{name: a, direction: ingress, remoteManagedGroups: [bastion]}]}}
  right: {OpenStackCluster: {bastion: {spec: {flavor: small, image: {filter: {name: a}}}}}}
- want: has no endpoint
  wrong: {OpenStackCluster: {apiServerLoadBalancer: null, disableAPIServerFloatingIP: true}}
  right: {OpenStackCluster: {apiServerFixedIP: 10.6.0.9}}
- want: has no network
  wrong: {OpenStackCluster: {managedSubnets: null}}
  right: {OpenStackMachineTemplate: {ports: [{network: {filter: {name: lan}}}]}}
- want: such as 10.6.0.0
  wrong: {Cluster: {clusterNetwork: {services: {cidrBlocks: [10.0.0.0/12]}}}}
  right: {Cluster: {clusterNetwork: {services: {cidrBlocks: [10.96.0.0/12]}}}}
- want: let in only IPv4
  wrong:
    Cluster: {clusterNetwork: {pods: {cidrBlocks: ["fd00::/56"]}}}
    OpenStackCluster: {managedSecurityGroups: {allowAllInClusterTraffic: true}}
  right: {OpenStackCluster: {managedSecurityGroups: {allNodesSecurityGroupRules: [{name: a, direction: ingress, etherType: IPv6}]}}}
- want: open to every address
  wrong: {OpenStackCluster: {apiServerLoadBalancer: {provider: ovn, allowedCIDRs: [192.0.2.0/24]}}}
  right: {OpenStackCluster: {apiServerLoadBalancer: {provider: amphora}}}
- want: reaches outside 10.6.0.0/24
  wrong: {OpenStackCluster: {managedSubnets: [{cidr: 10.6.0.0/24, allocationPools: [{start: 10.6.0.10, end: 10.6.1.10}]}]}}
  right: {OpenStackCluster: {managedSubnets: [{cidr: 10.6.0.0/23, allocationPools: [{start: 10.6.0.10, end: 10.6.1.10}]}]}}
- want: only one gets its port
  wrong: {OpenStackMachineTemplate: {ports: [{fixedIPs: [{ipAddress: 10.6.0.9}]}]}}
  right: {KubeadmControlPlane: {replicas: 1}, MachineDeployment: null}
- want: lose its dots
  wrong:
    MachineDeployment: {metadata: {name: v1.34}}
    KubeadmControlPlane:
      kubeadmConfigSpec: {joinConfiguration: &outside {nodeRegistration: {kubeletExtraArgs: [{name: cloud-provider, value: external}]}}}
    KubeadmConfigTemplate: {joinConfiguration: *outside}
  right: {KubeadmConfigTemplate: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: provider-id, value: "openstack:///a"}]}}}}
- want: without port security
  wrong: {OpenStackCluster: {disablePortSecurity: true, managedSecurityGroups: {allowAllInClusterTraffic: true}}}
  right: {OpenStackCluster: {managedSecurityGroups: null}}
- want: Kamaji's Pods are not behind it
  wrong: {KubeadmControlPlane: null, KamajiControlPlane: {version: v1.34.1}}
  right: {OpenStackCluster: {apiServerLoadBalancer: {enabled: false}, disableAPIServerFloatingIP: true}}
- want: the kubelets' have no region
  wrong:
    OpenStackMachineTemplate: {identityRef: {name: a, cloudName: b, region: north}}
    KubeadmConfigTemplate: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: provider-id, value: "openstack:///a"}]}}}
  right: {KubeadmConfigTemplate: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: provider-id, value: "openstack://north/a"}]}}}}
