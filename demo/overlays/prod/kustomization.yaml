namespace: prod
resources: [../base]
patches:
- target: {kind: KubeadmControlPlane}
  patch: |
    - {op: replace, path: /spec/replicas, value: 4}
