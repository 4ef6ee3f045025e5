apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata: {name: network}
spec:
  strategy: Reconcile
  clusterSelector: {matchLabels: {stage: test}}
  resources: [{kind: ConfigMap, name: network}]
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSetBinding
metadata: {name: managed}
spec:
  clusterName: managed
  bindings:
  - clusterResourceSetName: network
    resources: [{kind: ConfigMap, name: network, applied: true, lastAppliedTime: "2030-01-01T00:00:00Z"}]
---
apiVersion: runtime.cluster.x-k8s.io/v1beta2
kind: ExtensionConfig
metadata: {name: hooks}
spec:
  clientConfig:
    service: {name: hooks, namespace: platform, path: /runtime, port: 443}
    caBundle: aGVsbG8=
  namespaceSelector: {matchLabels: {team: web}}
  settings: {mode: strict}
---
apiVersion: ipam.cluster.x-k8s.io/v1beta2
kind: IPAddressClaim
metadata: {name: single}
spec:
  clusterName: plain
  poolRef: {apiGroup: ipam.example.com, kind: AddressPool, name: nodes}
---
apiVersion: ipam.cluster.x-k8s.io/v1beta2
kind: IPAddress
metadata: {name: single}
spec:
  address: 10.0.0.5
  prefix: 24
  gateway: 10.0.0.1
  claimRef: {name: single}
  poolRef: {apiGroup: ipam.example.com, kind: AddressPool, name: nodes}
