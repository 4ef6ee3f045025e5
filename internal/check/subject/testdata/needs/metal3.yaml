versions: {IPPool: v1alpha1, BareMetalHost: v1alpha1}
sound:
  Metal3Cluster: {controlPlaneEndpoint: {host: 10.0.0.2, port: 6443}}
  KamajiControlPlane: {version: v1.34.1}
  MachineDeployment: {replicas: 2, template: {spec: {version: v1.34.1}}}
  KubeadmConfigTemplate:
    joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: node-labels, value: "metal3.io/uuid={{ ds.meta_data.uuid }}"}]}}
  Metal3MachineTemplate: {customDeploy: {method: a}, dataTemplate: {name: demo}}
  Metal3DataTemplate: {clusterName: demo}
cases:
- want: no metadata key hostname
  wrong: {KubeadmConfigTemplate: {preKubeadmCommands: ['echo {{ ds.meta_data["hostname"] }}']}}
  right: {Metal3DataTemplate: {metaData: {objectNames: [{key: hostname, object: machine}]}}}
- want: no metadata key rack
  wrong: {KubeadmConfigTemplate: {preKubeadmCommands: ["echo {{ ds.meta_data.rack }}"]}}
  right: {KubeadmConfigTemplate: {preKubeadmCommands: ["echo {{ ds.meta_data.rack|default('a') }} {{ ds.meta_data.local_hostname }}"]}}
- want: is for the Cluster other
  wrong: {Metal3DataTemplate: {clusterName: other}}
  right: {Metal3MachineTemplate: {dataTemplate: {name: elsewhere}}}
- want: own namespace
  wrong: {Metal3MachineTemplate: {networkData: {name: a, namespace: other}}}
  right: {Metal3MachineTemplate: {networkData: {namespace: team}}}
- want: metal3.io/uuid
  wrong: {KubeadmConfigTemplate: {joinConfiguration: null, preKubeadmCommands: [date]}}
  right: {Metal3Cluster: {cloudProviderEnabled: true}, KubeadmConfigTemplate: {preKubeadmCommands: [set-provider-id]}}
- want: no link has the id eth1
  wrong: {Metal3DataTemplate: {networkData: {links: {ethernets: [{id: eth0, type: phy}]}, networks: {ipv4DHCP: [{id: a, link: eth1}]}}}}
  right: {Metal3DataTemplate: {networkData: {links: {vlans: [{id: eth1, vlanID: 5, vlanLink: eth0}]}}}}
- want: the Metal3Cluster's endpoint is 10.0.0.2
  wrong: {KamajiControlPlane: {network: {serviceAddress: 10.0.0.3}}}
  right: {KamajiControlPlane: {network: {serviceAddress: 10.0.0.2}}}
- want: set up for none
  wrong: {Metal3Cluster: {cloudProviderEnabled: true}}
  right: {KubeadmConfigTemplate: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: cloud-provider, value: external}]}}}}
- want: has fewer addresses
  wrong:
    IPPool/lan: {pools: [{start: 10.0.0.10, end: 10.0.0.10}]}
    Metal3DataTemplate:
      networkData:
        links: {ethernets: [{id: a, type: phy, macAddress: {fromHostInterface: eth0}}]}
        networks: {ipv4: [{id: a, link: a, ipAddressFromIPPool: lan}]}
  right: {IPPool/lan: {pools: [{start: 10.0.0.10, end: 10.0.0.11}]}}
- want: is not of type md5
  wrong: {Metal3MachineTemplate: {image: {url: "http://a/b.img", checksum: "http://a/b.img.sha256sum", checksumType: md5}}}
  right: {Metal3MachineTemplate: {image: {checksum: 0123456789abcdef0123456789abcdef}}}
- want: the same bootMACAddress
  wrong:
    BareMetalHost/a: {bootMACAddress: "02:00:00:00:00:01", bmc: {address: "ipmi://a"}}
    BareMetalHost/b: {bootMACAddress: "02:00:00:00:00:01", bmc: {address: "ipmi://b"}}
  right: {BareMetalHost/b: {bmc: {address: "ipmi://a"}}}
- want: ends before it starts
  wrong: {IPPool/lan: {pools: [{start: 10.0.0.20, end: 10.0.0.10}]}}
  right: {IPPool/lan: {pools: [{start: 10.0.0.9, end: 10.0.0.10}]}}
- want: for another claim too
  wrong: {IPPool/lan: {pools: [{subnet: 10.0.0.0/24}], preAllocations: {a: 10.0.0.5, b: 10.0.0.5}}}
  right: {IPPool/lan: {preAllocations: {b: 10.0.0.6}}}
- want: lies in none of the pools
  wrong: {IPPool/lan: {pools: [{start: 10.0.0.10, end: 10.0.0.20}], preAllocations: {a: 10.0.0.5}}}
  right: {IPPool/lan: {pools: [{start: 10.0.0.1}]}}
- want: while the endpoint has another port
  wrong: {Metal3Cluster: {controlPlaneEndpoint: {port: 443}}}
  right: {Cluster: {clusterNetwork: {apiServerPort: 443}}}
- want: another pool has this namePrefix
  wrong: {IPPool/a: &pool {namePrefix: lan, pools: [{subnet: 10.0.0.0/24}]}, IPPool/b: *pool}
  right: {IPPool/b: {pools: [{subnet: 10.0.1.0/24}]}}
