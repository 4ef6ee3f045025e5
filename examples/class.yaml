# A sound ClusterClass, with its templates.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: standard
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: ToyClusterTemplate
      name: standard
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlaneTemplate
      name: standard
    machineInfrastructure:
      templateRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: ToyMachineTemplate
        name: standard-control-plane
  workers:
    machineDeployments:
    - class: worker
      bootstrap:
        templateRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
          kind: KubeadmConfigTemplate
          name: standard-worker
      infrastructure:
        templateRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
          kind: ToyMachineTemplate
          name: standard-worker
      healthCheck:
        checks:
          unhealthyNodeConditions:
          - {type: Ready, status: "False", timeoutSeconds: 300}
  variables:
  - name: region
    required: true
    schema:
      openAPIV3Schema:
        type: string
        enum: [north, south, east, west]
  - name: workerSize
    required: false
    schema:
      openAPIV3Schema:
        type: string
        enum: [small, medium, large]
        default: medium
  - name: audit
    required: false
    schema:
      openAPIV3Schema:
        type: object
        description: Keeps an audit log on the control plane.
        properties:
          days: {type: integer, minimum: 1, default: 30}
  patches:
  - name: region
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: ToyClusterTemplate
        matchResources:
          infrastructureCluster: true
      jsonPatches:
      - op: replace
        path: /spec/template/spec/region
        valueFrom:
          variable: region
      - op: add
        path: /spec/template/spec/tags
        valueFrom:
          template: |
            cluster: {{ .builtin.cluster.name }}
  - name: workers
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: ToyMachineTemplate
        matchResources:
          machineDeploymentClass:
            names: [worker]
      jsonPatches:
      - op: replace
        path: /spec/template/spec/size
        valueFrom:
          variable: workerSize
      - op: add
        path: /spec/template/spec/image
        valueFrom:
          template: toy-linux-{{ .builtin.machineDeployment.version }}
  - name: audit
    enabledIf: '{{ if .audit }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/-
        valueFrom:
          template: |
            name: audit-log-maxage
            value: "{{ .audit.days }}"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyClusterTemplate
metadata:
  name: standard
spec:
  template:
    spec:
      region: north
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: standard
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          apiServer:
            extraArgs:
            - {name: profiling, value: "false"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyMachineTemplate
metadata:
  name: standard-control-plane
spec:
  template:
    spec:
      size: medium
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyMachineTemplate
metadata:
  name: standard-worker
spec:
  template:
    spec:
      size: small
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: standard-worker
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - {name: cloud-provider, value: external}
