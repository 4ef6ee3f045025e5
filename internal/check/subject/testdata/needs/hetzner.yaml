versions: {H: v1beta1}
sound:
  KubeadmControlPlane: {replicas: 3, version: v1.34.1}
  MachineDeployment: {replicas: 2, template: {spec: {version: v1.34.1}}}
  KubeadmConfigTemplate: {preKubeadmCommands: [date]}
  HetznerCluster:
    controlPlaneRegions: [fsn1]
    controlPlaneEndpoint: {host: "", port: 443}
    controlPlaneLoadBalancer: {region: fsn1}
    hcloudNetwork: {enabled: true}
    hetznerSecretRef: {name: a, key: {hcloudToken: b}}
    sshKeys: {}
  HCloudMachineTemplate: {type: cpx31, imageName: node}
cases:
- want: sends their traffic to port 443
  wrong: {HetznerCluster: {controlPlaneLoadBalancer: {port: 443}}}
  right:
    KubeadmControlPlane: {kubeadmConfigSpec: {initConfiguration: {localAPIEndpoint: {bindPort: 443}}, joinConfiguration: {controlPlane: {localAPIEndpoint: {bindPort: 443}}}}}
- want: dial port 9345
  wrong:
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    RKE2ControlPlane: {replicas: 3, version: v1.34.1+rke2r1, serverConfig: {cloudProviderName: external}}
    RKE2ConfigTemplate: {}
    MachineDeployment: {template: {spec: {version: v1.34.1+rke2r1}}}
  right: {HetznerCluster: {controlPlaneLoadBalancer: {extraServices: [{protocol: tcp, listenPort: 9345, destinationPort: 9345}]}}}
- want: fsn1-dc14 is no zone
  wrong: {MachineDeployment: {template: {spec: {failureDomain: fsn1-dc14}}}}
  right: {MachineDeployment: {template: {spec: {failureDomain: nbg1}}}}
- want: lies outside cidrBlock
  wrong: {HetznerCluster: {hcloudNetwork: {cidrBlock: 10.8.0.0/16}}}
  right: {HetznerCluster: {hcloudNetwork: {subnetCidrBlock: 10.8.1.0/24}}}
- want: outside the network's zone
  wrong: {HetznerCluster: {controlPlaneRegions: [ash]}}
  right: {HetznerCluster: {hcloudNetwork: {networkZone: us-east}}}
- want: no placement group apart
  wrong: {HCloudMachineTemplate: {placementGroupName: apart}}
  right: {HetznerCluster: {hcloudPlacementGroups: [{name: apart}]}}
- want: rescue system
  wrong: {HCloudMachineTemplate: null, HetznerBareMetalMachineTemplate: {}}
  right: {HetznerCluster: {sshKeys: {robotRescueSecretRef: {name: a}}, hcloudNetwork: {enabled: false}}}
- want: public IPv4 address all the same
  wrong: {HCloudMachineTemplate: {publicNetwork: {enableIPv4: false}}, HetznerCluster: {hcloudNetwork: {enabled: false}}}
  right: {HetznerCluster: {hcloudNetwork: {enabled: true}, controlPlaneEndpoint: {host: api.example}}}
- want: until rootDeviceHints names a disk
  wrong: {HetznerBareMetalHost: {serverID: 1}}
  right: {HetznerBareMetalHost: {rootDeviceHints: {wwn: a}}}
- want: at least two under raid
  wrong: {HetznerBareMetalHost: {serverID: 1, rootDeviceHints: {raid: {wwn: [a]}}}}
  right: {HetznerBareMetalHost: {rootDeviceHints: {raid: {wwn: [a, b]}}}}
- want: no host in the workspace fits
  wrong:
    HetznerCluster: {sshKeys: {robotRescueSecretRef: {name: a}}, hcloudNetwork: {enabled: false}}
    HCloudMachineTemplate: null
    HetznerBareMetalMachineTemplate: {installImage: {swraid: 1}}
    HetznerBareMetalHost: {serverID: 1, rootDeviceHints: {wwn: a}}
  right: {HetznerBareMetalHost/other: {serverID: 2, rootDeviceHints: {raid: {wwn: [a, b]}}}}
- want: which a server without one cannot reach
  wrong: {HCloudMachineTemplate: {publicNetwork: {enableIPv4: false}}}
  right: {HetznerCluster: {controlPlaneEndpoint: {host: 10.0.0.2}}}
- want: ash lies outside eu-central
  wrong: {MachineDeployment: {template: {spec: {failureDomain: ash}}}}
  right: {MachineDeployment: {template: {spec: {failureDomain: hel1}}}}
- want: joins no bare-metal server
  wrong: {HCloudMachineTemplate: null, HetznerBareMetalMachineTemplate: {}, HetznerCluster: {sshKeys: {robotRescueSecretRef: {name: a}}}}
  right: {HetznerCluster: {hcloudNetwork: {enabled: false}}}
