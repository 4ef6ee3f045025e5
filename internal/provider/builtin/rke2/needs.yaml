# Evidence names a file in the source of cluster-api-provider-rke2, at the release below.
version: 1
readAt: v0.25.0
group: controlplane.cluster.x-k8s.io
kinds:
- kind: RKE2ControlPlane
  bootstrap: {kind: RKE2Config, at: .}
  references:
  - &secret
    at: serverConfig.auditPolicySecret.name
    kind: Secret
    namespaceFrom: namespace
    keys: [audit-policy.yaml]
    otherwise: no Machine gets bootstrap data
    evidence: pkg/rke2/config.go
  - {<<: *secret, at: serverConfig.etcd.backupConfig.s3.s3CredentialSecret.name, keys: [aws_access_key_id, aws_secret_access_key]}
  - {<<: *secret, at: serverConfig.etcd.backupConfig.s3.endpointCAsecret.name, keys: [ca.pem]}
  - {<<: *secret, at: serverConfig.secretsEncryption.encryptionKeySecret.name, keys: [encryptionKey]}
  - {<<: *secret, at: serverConfig.externalDatastoreSecret.name, keys: [endpoint]}
  facts:
    apiPort: "6443"
    workers: "'an RKE2ConfigTemplate'"
    # registrationPort in bootstrap/internal/controllers/rke2config_controller.go, and pkg/registration/registration.go
    joinPorts: "object.replicas > 1 || size(groups) > 1 ? [9345] : []"
    endpointPorts: "!has(spec.registrationMethod) || spec.registrationMethod in ['', 'control-plane-endpoint'] ? object.joinPorts : []"
  needs:
  - given: machine.idScheme
    refuse: "!text(spec).matches('(?i)cloud.?(provider|controller)|provider.?id') && !spec.files.exists(file, has(file.contentFrom))"
    field: serverConfig.cloudProviderName
    message: >-
      RKE2's own cloud controller gives each node a provider ID that begins with rke2, so no {{ machine.kind }} finds its node; set
      cloudProviderName to external, and install the provider's cloud controller
    evidence: newRKE2ServerConfig in pkg/rke2/config.go
  - at:
    - serverConfig.auditPolicySecret
    - serverConfig.cloudProviderConfigMap
    - serverConfig.externalDatastoreSecret
    - serverConfig.etcd.backupConfig.s3.s3CredentialSecret
    use: namespace
  - at: serverConfig.clusterDNS
    when: isIP(self) && size(cluster.spec.clusterNetwork.services.cidrBlocks) > 0
    refuse: sharedAddress(self, cluster.spec.clusterNetwork.services.cidrBlocks) == ''
    message: "{{ self }} lies outside the Cluster's service network, so CoreDNS gets no Service; choose an address inside it"
    evidence: pkg/rke2/config.go passes both on unchecked
- kind: RKE2Config
  group: bootstrap.cluster.x-k8s.io
  references:
  - {<<: *secret, at: files.*.contentFrom.secret.name, namespaceFrom: null, keys: null, keysFrom: key}
  - <<: *secret
    at: [privateRegistriesConfig.configs.*.authSecret.name, privateRegistriesConfig.configs.*.tls.tlsConfigSecret.name]
    keys: null
    evidence: pkg/rke2/registries.go
  facts:
    format: "has(spec.agentConfig.format) ? spec.agentConfig.format : 'cloud-config'"
    # The bootstrap controller takes the servers' addresses from the status of an RKE2ControlPlane.
    joins: "['RKE2ControlPlane']"
  needs:
  - at: [privateRegistriesConfig.configs.*.authSecret, privateRegistriesConfig.configs.*.tls.tlsConfigSecret, agentConfig.resolvConf]
    use: namespace
  - at: agentConfig.nodeTaints.*
    refuse: "!self.matches('^[^:]+:(NoSchedule|PreferNoSchedule|NoExecute)(,|$)')"
    message: the kubelet does not start with this taint; write KEY=VALUE:EFFECT, with NoSchedule, PreferNoSchedule or NoExecute
    evidence: newRKE2AgentConfig in pkg/rke2/config.go passes it on; rancher/rancher#33419
  - at: agentConfig.cisProfile
    refuse: self in ['cis-1.5', 'cis-1.6'] && isVersion(group.version) && compareVersions(group.version, '1.25.0') >= 0
    message: "{{ self }} ended with Kubernetes 1.24, so no Machine gets bootstrap data; use cis"
    fix: {value: cis}
    evidence: ProfileCompliant in pkg/util/util.go
  - when: spec.agentConfig.airGapped != true && !has(spec.agentConfig.version)
    evidence: bootstrap/internal/cloudinit/worker_join.go gives the Machine's version to the installer
    rules:
    - in: group
      at: template.spec.version
      refuse: "!self.contains('rke2')"
      message: RKE2 has no release {{ self }}, so its installer fails on each node; write one such as {{ self }}+rke2r1
      fix: {value: "{{ self }}+rke2r1"}

rules:
  namespace:
  - refuse: self.name != '' && !has(self.namespace)
    field: namespace
    message: the controller takes no namespace by default, so it never finds {{ self.name }} and no Machine gets bootstrap data; set one
    evidence: pkg/rke2/config.go and registries.go
