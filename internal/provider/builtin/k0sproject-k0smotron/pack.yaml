# Evidence names a file under api in the source of k0smotron, at the release below.
version: 1
readAt: v2.1.0
group: controlplane.cluster.x-k8s.io
kinds:
- kind: K0sControlPlane
  rules:
  - at: spec
    evidence: controlplane/v1beta2/k0s_controlplane_webhook.go
    rules:
    - at: version
      use: oneMinorAtATime
      refuse: self.matches(r'^v?1\.31\.1([+-]|$)')
      message: does not work in a K0sControlPlane; use v1.31.2 or later
    - at: updateStrategy
      refuse: self == 'Recreate' && has(spec.k0sConfigSpec.args) && '--single' in spec.k0sConfigSpec.args
      message: cannot be used for a cluster that runs with --single
    - at: [k0sConfigSpec.provisioner.platform, k0sConfigSpec.provisioner.type]
      refuse: self in ['windows', 'powershell', 'powershell-xml']
      message: is only for workers
- kind: K0smotronControlPlane
  rules: [{at: spec.version, use: oneMinorAtATime, evidence: controlplane/v1beta2/k0smotron_controlplane_webhook.go}]
- kind: K0sWorkerConfig
  group: bootstrap.cluster.x-k8s.io
  rules: [{at: spec, use: worker, evidence: K0sWorkerConfigSpec.Validate in bootstrap/v1beta2/k0s_types.go}]
- {kind: K0sWorkerConfigTemplate, group: bootstrap.cluster.x-k8s.io, editable: true, evidence: no webhook gets it}
- {kind: RemoteMachineTemplate, group: infrastructure.cluster.x-k8s.io, editable: true, evidence: no webhook gets it}
- {kind: RemoteClusterTemplate, group: infrastructure.cluster.x-k8s.io, editable: true, evidence: no webhook gets it}

rules:
  oneMinorAtATime:
  - only: update
    when: isVersion(self) && isVersion(oldSelf)
    refuse: int(self.split('.')[1]) - int(oldSelf.split('.')[1]) > 1
    message: skips a minor version after {{ oldSelf }}
  worker:
  - at: version
    refuse: self.contains('-k0s.')
    message: must have +k0s. before its last number
    fix: {value: "{{ self.replace('-k0s.', '+k0s.') }}"}
  - at: provisioner.platform
    refuse: self == 'windows' && (spec.version == '' || compareVersions(spec.version, '1.34.2') < 0)
    message: needs a version of v1.34.2+k0s.0 or later
  - at: files.*
    rules:
    - {refuse: "(self.content != '') == has(self.contentFrom)", message: takes exactly one of content and contentFrom}
    - {at: contentFrom, refuse: has(self.secretRef) && has(self.configMapRef), message: "takes secretRef or configMapRef, but not both"}
    - {refuse: "parent.slice(0, key).exists(other, other.path == self.path)", field: path, message: is already that of an earlier file}
