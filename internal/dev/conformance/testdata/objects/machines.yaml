apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: plain}
spec:
  paused: true
  controlPlaneEndpoint: {host: api.example.com, port: 6443}
  clusterNetwork:
    pods: {cidrBlocks: [192.168.0.0/16, "fd00:100::/48"]}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: plain}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyCluster, name: plain}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: single
  finalizers: [example.com/keep]
spec:
  clusterName: plain
  version: v1.34.1
  providerID: toy://single
  failureDomain: zone-a
  bootstrap:
    configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfig, name: single}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachine, name: single}
  readinessGates: [{conditionType: DiskPressure, polarity: Negative}]
  taints: [{key: example.com/team, value: web, effect: PreferNoSchedule, propagation: Always}]
  deletion: {nodeDrainTimeoutSeconds: 60}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineSet
metadata:
  name: fixed
  annotations: {machineset.cluster.x-k8s.io/skip-preflight-checks: KubeadmVersionSkew}
spec:
  clusterName: plain
  replicas: 2
  selector: {matchLabels: {group: fixed}}
  deletion: {order: Newest}
  machineNaming: {template: "{{ .machineSet.name }}-{{ .random }}"}
  template:
    metadata: {labels: {group: fixed}}
    spec:
      clusterName: plain
      version: v1.34.1
      bootstrap: {dataSecretName: fixed-bootstrap}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: base}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: general
  annotations:
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "5"
spec:
  clusterName: plain
  selector:
    matchLabels: {group: general}
    matchExpressions: [{key: tier, operator: In, values: [worker]}]
  rollout:
    strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 1}}
  remediation: {maxInFlight: 20%}
  template:
    metadata: {labels: {group: general, tier: worker}, annotations: {example.com/note: web}}
    spec:
      clusterName: plain
      version: v1.34.1
      minReadySeconds: 5
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: full}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: base}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: batch}
spec:
  clusterName: plain
  replicas: 2
  failureDomains: [zone-a]
  providerIDList: ["toy://batch-1"]
  template:
    spec:
      clusterName: plain
      version: v1.34.1
      bootstrap: {dataSecretName: batch-bootstrap}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachinePool, name: batch}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata: {name: general}
spec:
  clusterName: plain
  selector: {matchLabels: {group: general}}
  checks:
    nodeStartupTimeoutSeconds: 600
    unhealthyNodeConditions: [{type: Ready, status: Unknown, timeoutSeconds: 300}]
    unhealthyMachineConditions: [{type: DiskReady, status: "False", timeoutSeconds: 60}]
  remediation:
    triggerIf: {unhealthyLessThanOrEqualTo: 40%}
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachineTemplate, name: base}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDrainRule
metadata: {name: storage-last}
spec:
  drain: {behavior: Drain, order: 100}
  machines:
  - selector: {matchLabels: {group: general}}
    clusterSelector: {matchExpressions: [{key: stage, operator: Exists}]}
  pods:
  - selector: {matchLabels: {app: storage}}
    namespaceSelector: {matchLabels: {team: storage}}
