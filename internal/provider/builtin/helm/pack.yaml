# Evidence names a file under api/v1alpha1 in the source of cluster-api-addon-provider-helm, at the release below.
version: 1
readAt: v0.6.4
group: addons.cluster.x-k8s.io
kinds:
- kind: HelmChartProxy
  defaults:
  - at: spec
    evidence: helmchartproxy_webhook.go
    set: {namespace: default, options.timeout: 10m0s}
    defaults: [{at: options, when: has(self.atomic) && self.atomic, overwrite: {wait: true}}]
  rules:
  - at: spec
    evidence: helmchartproxy_webhook.go
    immutable: reconcileStrategy
    rules:
    - at: repoURL
      refuse: "!isURL(self) || !self.matches('^(/|[a-zA-Z][a-zA-Z0-9+.-]*:)')"
      message: must be a URL with its scheme, such as https:// or oci://
- kind: HelmReleaseProxy
  defaults: [{at: spec, set: {namespace: default}, evidence: helmreleaseproxy_webhook.go}]
  rules: [{at: spec, immutable: [repoURL, chartName, namespace, reconcileStrategy], evidence: helmreleaseproxy_webhook.go}]
