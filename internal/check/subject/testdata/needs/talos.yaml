versions: {Talos: v1alpha3}
sound:
  VSphereCluster: {server: vc, controlPlaneEndpoint: {host: 10.0.0.2, port: 6443}}
  VSphereMachineTemplate: {template: node, network: {devices: [{networkName: lan, dhcp4: true}]}}
  TalosControlPlane: {version: v1.34.1, controlPlaneConfig: {controlplane: {generateType: controlplane}}}
  MachineDeployment: {template: {spec: {version: v1.34.1}}}
  TalosConfigTemplate: {generateType: worker}
cases:
- want: is no type of machine
  wrong: {TalosConfigTemplate: {generateType: wroker}}
  right: {TalosConfigTemplate: {generateType: join}}
- want: comes from data
  wrong: {TalosConfigTemplate: {generateType: none}}
  right: {TalosConfigTemplate: {data: "version: v1alpha1"}}
- want: would boot as controlplane
  wrong: {TalosConfigTemplate: {generateType: controlplane}}
  right: {TalosConfigTemplate: {generateType: worker}}
- want: would boot as worker
  wrong: {TalosControlPlane: {controlPlaneConfig: {controlplane: {generateType: worker}}}}
  right: {TalosControlPlane: {controlPlaneConfig: {controlplane: {generateType: init}}}}
- want: the Machines have no version
  wrong: {MachineDeployment: {template: {spec: {version: null}}}}
  right: {TalosConfigTemplate: {generateType: none, data: a}}
- want: latest is no version
  wrong: {TalosConfigTemplate: {talosVersion: latest}}
  right: {TalosConfigTemplate: {talosVersion: "1.12"}}
- want: without a talosVersion
  wrong: {TalosConfigTemplate: {strategicPatches: ["machine: {install: {image: images.example/installer:v1.11.5}}", &outside "cluster: {externalCloudProvider: {enabled: true}}"]}}
  right: {TalosConfigTemplate: {talosVersion: v1.10.2}}
- want: written for Talos v1.12
  wrong: {TalosConfigTemplate: {talosVersion: v1.12, strategicPatches: ["machine: {install: {image: images.example/installer:v1.11.5}}", *outside]}}
  right: {TalosConfigTemplate: {talosVersion: v1.11}}
- want: Talos serves 10.0.0.3
  wrong: {TalosControlPlane: {controlPlaneConfig: {controlplane: {strategicPatches: ["vip:\n  ip: 10.0.0.3", *outside]}}}}
  right: {VSphereCluster: {controlPlaneEndpoint: {host: api.example}}}
- want: nothing here gives the nodes a provider ID
  wrong: {TalosConfigTemplate: {strategicPatches: ["machine: {install: {disk: /dev/sda}}"]}}
  right: {TalosConfigTemplate: {strategicPatches: [*outside]}}
