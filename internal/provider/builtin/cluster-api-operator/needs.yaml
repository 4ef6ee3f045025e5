# Evidence names a file in the source of cluster-api-operator, at the release below.
version: 1
readAt: v0.29.0
group: operator.cluster.x-k8s.io
kinds:
- kind: CoreProvider
  needs:
  - in: metadata
    at: name
    refuse: self != 'cluster-api'
    message: a CoreProvider must be named cluster-api, or the operator installs nothing
    fix: {value: cluster-api}
    evidence: internal/controller/preflight_checks.go
- kind: "*Provider"
  references:
  - at: configSecret.name
    kind: Secret
    namespaceFrom: namespace
    otherwise: the operator does not install the provider
    evidence: internal/controller/phase_initialize.go
  needs:
  - in: metadata
    at: name
    when: object.kind != 'CoreProvider' && spec.fetchConfig.url + spec.fetchConfig.oci == '' && !has(spec.fetchConfig.selector)
    refuse: "!isListedProvider(object.kind, self)"
    message: >-
      clusterctl lists no {{ object.kind }} named {{ self }}, so the operator cannot find it; use its listed name, or add a fetchConfig
    caveat: that is unless the operator has a clusterctl.yaml that lists it
    evidence: internal/controller/preflight_checks.go
  - at: version
    refuse: self != '' && !isSemver(find(self, '^v?(.*)'))
    message: "{{ self }} is no semantic version, so the operator installs nothing; write a release such as v1.2.3, or leave it out"
    evidence: checkProviderVersion in internal/controller/preflight_checks.go
  - at: manager.featureGates.*
    evidence: customizeManagerContainer in internal/controller/component_customizer.go passes each gate on
    rules:
    - refuse: key.contains('_')
      message: "{{ key }} is a variable of clusterctl, and the manager does not start with it as a gate; write one such as ClusterTopology"
    - when: object.kind == 'CoreProvider' || object.metadata.name == 'kubeadm'
      refuse: key.matches('^(EKS|AKS|GKE|ROSA|ASOAPI|BootstrapFormatIgnition)[A-Za-z]*$')
      message: "{{ key }} is an infrastructure provider's gate, and this manager does not start with it; move it to that provider"
      evidence: feature/feature.go of Cluster API v1.14.2; kubernetes-sigs/cluster-api-operator#447
    - when: object.kind == 'InfrastructureProvider' && object.metadata.name == 'metal3'
      refuse: compareVersions(spec.version, '1.14.0') < 0
      message: Metal3's manager has no --feature-gates up to v1.13, so it does not start; remove the gates
      evidence: main.go of cluster-api-provider-metal3 v1.13.2; kubernetes-sigs/cluster-api-operator#735
  - at: fetchConfig.url
    when: self != ''
    evidence: RepositoryFactory in util/util.go; kubernetes-sigs/cluster-api-operator#488
    rules:
    - refuse: "!self.matches(r'^https://(github\\.com/|gitlab(-[^/]*)?\\.[^/]*/api/v4/projects/)')"
      message: >-
        the operator fetches only from GitHub's releases and GitLab's packages, so it installs nothing; use one of those, or oci
        or a selector
    - refuse: self.startsWith('https://github.com/') && !self.matches('^https://github.com/[^/]+/[^/]+/releases/[^/]+/.')
      message: the operator installs nothing from a URL that is not https://github.com/OWNER/REPOSITORY/releases/VERSION/FILE
