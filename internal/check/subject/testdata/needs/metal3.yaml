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
  right: {Metal3Cluster: {cloudProviderEnabled: true}}
- want: no link has the id eth1
  wrong: {Metal3DataTemplate: {networkData: {links: {ethernets: [{id: eth0, type: phy}]}, networks: {ipv4DHCP: [{id: a, link: eth1}]}}}}
  right: {Metal3DataTemplate: {networkData: {links: {vlans: [{id: eth1, vlanID: 5, vlanLink: eth0}]}}}}
- want: the Metal3Cluster's endpoint is 10.0.0.2
  wrong: {KamajiControlPlane: {network: {serviceAddress: 10.0.0.3}}}
  right: {KamajiControlPlane: {network: {serviceAddress: 10.0.0.2}}}
