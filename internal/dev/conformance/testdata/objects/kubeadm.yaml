apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: full}
spec:
  template:
    metadata: {labels: {tier: worker}}
    spec:
      joinConfiguration:
        nodeRegistration:
          name: "{{ local_hostname }}"
          criSocket: unix:///run/containerd/containerd.sock
          imagePullPolicy: IfNotPresent
          kubeletExtraArgs: [{name: cloud-provider, value: external}, {name: max-pods, value: "110"}]
          taints: [{key: example.com/new, effect: NoSchedule}]
        timeouts: {tlsBootstrapSeconds: 300}
      files:
      - {path: /etc/motd, owner: "root:root", permissions: "0644", content: welcome}
      - {path: /etc/cloud.conf, contentFrom: {secret: {name: cloud, key: config}}}
      ntp: {enabled: true, servers: [time.example.com]}
      preKubeadmCommands: [swapoff -a]
      users:
      - {name: operator, sudo: "ALL=(ALL) NOPASSWD:ALL", passwdFrom: {secret: {name: operator, key: hash}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata: {name: single}
spec:
  format: ignition
  ignition:
    containerLinuxConfig: {additionalConfig: "systemd: {}", strict: true}
  joinConfiguration:
    discovery:
      bootstrapToken: {token: abcdef.0123456789abcdef, apiServerEndpoint: "api.example.com:6443", unsafeSkipCAVerification: true}
    skipPhases: [preflight]
  diskSetup:
    partitions: [{device: /dev/sdb, layout: true, tableType: gpt}]
    filesystems: [{device: /dev/sdb1, filesystem: ext4, label: data, overwrite: false}]
  mounts: [[data, /var/lib/data]]
  files: [{path: /etc/banner, permissions: "0644", encoding: base64, content: aGVsbG8=}]
  verbosity: 2
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: full}
spec:
  template:
    metadata: {annotations: {example.com/note: shared}}
    spec:
      machineTemplate:
        spec:
          deletion: {nodeDrainTimeoutSeconds: 120}
      machineNaming: {template: "{{ .kubeadmControlPlane.name }}-{{ .random }}"}
      rollout:
        before: {certificatesExpiryDays: 21}
        strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}
      remediation: {maxRetry: 3, retryPeriodSeconds: 60}
      kubeadmConfigSpec:
        clusterConfiguration:
          apiServer:
            certSANs: [api.example.com]
            extraArgs: [{name: profiling, value: "false"}]
            extraVolumes: [{name: audit, hostPath: /var/log/audit, mountPath: /var/log/audit, pathType: DirectoryOrCreate}]
          etcd:
            external:
              endpoints: ["https://etcd.example.com:2379"]
              caFile: /etc/etcd/ca.crt
              certFile: /etc/etcd/client.crt
              keyFile: /etc/etcd/client.key
        initConfiguration:
          localAPIEndpoint: {bindPort: 6443}
          bootstrapTokens: [{token: abcdef.0123456789abcdef, ttlSeconds: 900}]
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: plain}
spec:
  replicas: 3
  version: v1.34.1
  machineTemplate:
    metadata: {labels: {tier: control}}
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: base}
      readinessGates: [{conditionType: DiskReady}]
      deletion: {nodeVolumeDetachTimeoutSeconds: 30}
  rollout:
    after: "2030-01-01T00:00:00Z"
    strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0}}
  kubeadmConfigSpec:
    clusterConfiguration:
      imageRepository: registry.example.com/kubernetes
      certificateValidityPeriodDays: 365
      caCertificateValidityPeriodDays: 3650
      featureGates: {ControlPlaneKubeletLocalMode: true}
      dns: {imageRepository: registry.example.com/dns, imageTag: v1.12.1}
      etcd:
        local: {dataDir: /var/lib/etcd, imageTag: 3.6.4-0, extraArgs: [{name: snapshot-count, value: "5000"}]}
      scheduler:
        extraEnvs: [{name: GOGC, value: "200"}]
    initConfiguration:
      timeouts: {controlPlaneComponentHealthCheckSeconds: 240}
      patches: {directory: /etc/kubernetes/patches}
    joinConfiguration:
      timeouts: {controlPlaneComponentHealthCheckSeconds: 240}
    postKubeadmCommands: [echo done]
