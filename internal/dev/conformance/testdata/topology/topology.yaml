# It is v1beta1, which every release serves. `migrate` gives the v1beta2 form.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyClusterTemplate
metadata: {name: base}
spec: {template: {spec: {region: north, tags: {team: web}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyMachineTemplate
metadata: {name: base}
spec: {template: {spec: {size: small, sshKeys: [first]}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyMachinePoolTemplate
metadata: {name: base}
spec: {template: {spec: {size: small}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: base}
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          apiServer:
            extraArgs: {profiling: "false"}
          dns: {imageTag: v1.11.3}
        initConfiguration:
          nodeRegistration: {criSocket: "unix:///run/containerd/containerd.sock"}
        preKubeadmCommands: [swapoff -a]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: base}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: {cloud-provider: external}
      files: [{path: /etc/motd, content: welcome}]
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: base}
spec:
  infrastructure:
    ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyClusterTemplate, name: base}
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: base}
    machineInfrastructure:
      ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachineTemplate, name: base}
  workers:
    machineDeployments:
    - class: worker
      template:
        metadata: {labels: {tier: worker}}
        bootstrap:
          ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: base}
        infrastructure:
          ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachineTemplate, name: base}
    - class: watched
      failureDomain: zone-a
      machineHealthCheck:
        unhealthyConditions: [{type: Ready, status: Unknown, timeout: 5m}]
      template:
        bootstrap:
          ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: base}
        infrastructure:
          ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachineTemplate, name: base}
    machinePools:
    - class: pool
      template:
        bootstrap:
          ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: base}
        infrastructure:
          ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachinePoolTemplate, name: base}
  variables:
  - {name: region, required: true, schema: {openAPIV3Schema: {type: string, enum: [north, south]}}}
  - {name: image, required: false, schema: {openAPIV3Schema: {type: string, default: toy-linux}}}
  - {name: note, required: false, schema: {openAPIV3Schema: {type: string}}}
  - {name: spot, required: false, schema: {openAPIV3Schema: {type: boolean, default: false}}}
  - {name: commands, required: false, schema: {openAPIV3Schema: {type: array, items: {type: string}}}}
  - {name: tags, required: false, schema: {openAPIV3Schema: {type: object, additionalProperties: {type: string}}}}
  - name: disk
    required: false
    schema:
      openAPIV3Schema:
        type: object
        properties:
          size: {type: integer, default: 30}
          label: {type: string}
  patches:
  - name: region
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: ToyClusterTemplate
        matchResources: {infrastructureCluster: true}
      jsonPatches:
      - {op: replace, path: /spec/template/spec/region, valueFrom: {variable: region}}
  - name: machines
    enabledIf: "{{ if .disk }}true{{ end }}"
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: ToyMachineTemplate
        matchResources:
          controlPlane: true
          machineDeploymentClass: {names: ["*"]}
      jsonPatches:
      - {op: add, path: /spec/template/spec/image, valueFrom: {template: "{{ .image }}"}}
      - {op: add, path: /spec/template/spec/diskGiB, valueFrom: {variable: disk.size}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: dev}
spec:
  clusterNetwork:
    pods: {cidrBlocks: [192.168.0.0/16]}
  topology:
    class: base
    version: v1.32.4
    controlPlane: {replicas: 3}
    workers:
      machineDeployments:
      - {class: worker, name: general, replicas: 0}
    variables:
    - {name: region, value: south}
    - {name: disk, value: {label: data}}
    - {name: commands, value: [sync]}
