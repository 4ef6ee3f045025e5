# Evidence names a file under api/v1alpha3 in the source of cluster-api-control-plane-provider-talos, at the release below.
version: 1
readAt: v0.5.12
group: controlplane.cluster.x-k8s.io
kinds:
- kind: TalosControlPlane
  defaults:
  - at: spec
    evidence: taloscontrolplane_webhook.go
    set: {replicas: 1, rolloutStrategy.type: RollingUpdate}
    defaults:
    - {at: version, when: "!self.startsWith('v')", overwrite: {.: "v{{ self }}"}}
    - {at: rolloutStrategy, when: "self.type == 'RollingUpdate'", set: {rollingUpdate.maxSurge: 1}}
  rules:
  - at: spec.rolloutStrategy.type
    evidence: taloscontrolplane_webhook.go
    refuse: "!(self in ['RollingUpdate', 'OnDelete'])"
    message: must be RollingUpdate or OnDelete
    fix: {nearest: [RollingUpdate, OnDelete]}
