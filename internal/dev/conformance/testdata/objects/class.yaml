apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: full
  annotations: {example.com/owner: platform}
spec:
  availabilityGates:
  - {conditionType: NetworkReady, polarity: Positive}
  kubernetesVersions: [v1.33.4, v1.34.1]
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyClusterTemplate, name: base}
    naming: {template: "{{ .cluster.name }}-{{ .random }}"}
  controlPlane:
    metadata: {labels: {tier: control}, annotations: {example.com/note: three}}
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: full}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachineTemplate, name: base}
    naming: {template: "{{ .cluster.name }}-cp-{{ .random }}"}
    deletion: {nodeDrainTimeoutSeconds: 300}
    readinessGates: [{conditionType: DiskReady}]
    healthCheck:
      checks:
        nodeStartupTimeoutSeconds: 600
        unhealthyNodeConditions: [{type: Ready, status: "False", timeoutSeconds: 300}]
      remediation:
        triggerIf: {unhealthyLessThanOrEqualTo: 40%}
  workers:
    machineDeployments:
    - class: worker
      metadata: {labels: {tier: worker}}
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: full}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachineTemplate, name: base}
      failureDomain: zone-a
      minReadySeconds: 10
      naming: {template: "{{ .cluster.name }}-{{ .machineDeployment.topologyName }}-{{ .random }}"}
      deletion: {order: Oldest, nodeDeletionTimeoutSeconds: 20}
      taints: [{key: example.com/team, value: web, effect: NoSchedule, propagation: Always}]
      rollout:
        strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
      healthCheck:
        checks:
          unhealthyNodeConditions: [{type: Ready, status: Unknown, timeoutSeconds: 300}]
        remediation:
          maxInFlight: 2
          triggerIf: {unhealthyInRange: "[1-3]"}
    machinePools:
    - class: pool
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: full}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachinePoolTemplate, name: base}
      failureDomains: [zone-a, zone-b]
      naming: {template: "{{ .cluster.name }}-{{ .machinePool.topologyName }}-{{ .random }}"}
  variables:
  - name: region
    required: true
    schema:
      openAPIV3Schema: {type: string, enum: [north, south], example: north}
  - name: port
    required: false
    schema:
      openAPIV3Schema: {type: integer, minimum: 1024, maximum: 65535, default: 6443}
  - name: audit
    required: false
    schema:
      openAPIV3Schema:
        type: object
        required: [days]
        x-kubernetes-validations:
        - {rule: self.days <= 365, message: a year at most}
        properties:
          days: {type: integer, minimum: 1}
          sink: {type: string, pattern: "^[a-z]+$", maxLength: 12, default: disk}
          ranges: {type: array, maxItems: 3, uniqueItems: true, items: {type: string, format: cidr}}
          tags: {type: object, additionalProperties: {type: string}}
  patches:
  - name: region
    description: Places the cluster.
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: ToyClusterTemplate
        matchResources: {infrastructureCluster: true}
      jsonPatches:
      - {op: replace, path: /spec/template/spec/region, valueFrom: {variable: region}}
      - {op: add, path: /spec/template/spec/loadBalancer, valueFrom: {template: "port: {{ .port }}"}}
  - name: audit
    enabledIf: "{{ if .audit }}true{{ end }}"
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: ToyMachineTemplate
        matchResources:
          controlPlane: true
          machineDeploymentClass: {names: [worker]}
      jsonPatches:
      - {op: add, path: /spec/template/spec/size, value: large}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: managed
  labels: {stage: test}
spec:
  clusterNetwork:
    apiServerPort: 6443
    serviceDomain: cluster.local
    pods: {cidrBlocks: [192.168.0.0/16]}
    services: {cidrBlocks: [10.96.0.0/12]}
  topology:
    classRef: {name: full}
    version: v1.34.1
    controlPlane:
      replicas: 3
      metadata: {labels: {stage: test}}
      deletion: {nodeDrainTimeoutSeconds: 60}
      healthCheck: {enabled: true}
      variables:
        overrides: [{name: audit, value: {days: 90}}]
    workers:
      machineDeployments:
      - class: worker
        name: general
        replicas: 2
        failureDomain: zone-b
        taints: [{key: example.com/batch, effect: NoExecute, propagation: OnInitialization}]
        rollout:
          strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%}}
        healthCheck:
          enabled: true
          checks: {nodeStartupTimeoutSeconds: 900}
          remediation:
            triggerIf: {unhealthyLessThanOrEqualTo: 2}
        variables:
          overrides: [{name: audit, value: {days: 7}}]
      - class: worker
        name: scaled
        metadata:
          annotations:
            cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"
            cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "5"
      machinePools:
      - {class: pool, name: batch, replicas: 1, failureDomains: [zone-a]}
    variables:
    - {name: region, value: south}
    - {name: port, value: 8443}
    - name: audit
      value: {days: 30, sink: remote, ranges: [10.0.0.0/8], tags: {team: web}}
