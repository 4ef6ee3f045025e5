# Evidence names a file in the source of cluster-api-bootstrap-provider-talos, at the release below.
version: 1
readAt: v0.6.12
group: bootstrap.cluster.x-k8s.io
kinds:
- kind: TalosConfig
  facts:
    format: "'talos'"
    # siderolabs/cluster-api-control-plane-provider-talos#208
    idAdvice: >-
      spec.generateType == 'none' || size(spec.configPatches) + size(spec.strategicPatches) == 0 ? '' :
      'enable cluster.externalCloudProvider in a patch, and install a cloud controller'
  needs:
  - at: generateType
    evidence: reconcileGenerate in controllers/talosconfig_controller.go
    rules:
    - refuse: "!(self in ['none', 'init', 'controlplane', 'worker', 'join', ''])"
      message: "{{ self }} is no type of machine, so no configuration is made; use controlplane, worker or none"
      fix: {nearest: [controlplane, worker, none]}
    - refuse: self == 'none' && spec.data == ''
      message: with the type none the configuration comes from data, which is empty, so none is made
    - refuse: "self in (group.isControlPlane ? ['worker', 'join'] : ['controlplane', 'init']) && group.kind != 'Machine'"
      message: "the Machines of the {{ group.kind }} would boot as {{ self }}; use {{ group.isControlPlane ? 'controlplane' : 'worker' }}"
      fix: {value: "{{ group.isControlPlane ? 'controlplane' : 'worker' }}"}
    - refuse: self != 'none' && group.version == ''
      message: the Machines have no version, so they get the provider's newest Kubernetes, whatever the control plane runs; give them one
  - at: talosVersion
    refuse: self != '' && !self.matches(r'^v?[0-9]+\.[0-9]+')
    message: "{{ self }} is no version, so no configuration is made; write one such as v1.12"
    evidence: genConfigs in controllers/talosconfig_controller.go
  - at: [strategicPatches, configPatches]
    matching: '(?:installer|factory\.talos\.dev)[\w./-]*:v1\.(\d+)\.'
    when: spec.generateType != 'none'
    evidence: defaultVersionContract in controllers/talosconfig_controller.go; siderolabs/cluster-api-bootstrap-provider-talos#241
    rules:
    - releases: ">=0.6.12"
      refuse: spec.talosVersion == '' && int(match) < 13
      message: >-
        without a talosVersion the configuration is written for the provider's newest Talos, with keys that v1.{{ match }} may refuse,
        so the nodes do not install; set talosVersion to v1.{{ match }}
    - refuse: spec.talosVersion != '' && int('0' + find(spec.talosVersion, r'^v?1\.([0-9]+)')) > int(match)
      blame: "[spec.talosVersion]"
      message: >-
        the configuration is written for Talos {{ spec.talosVersion }}, with keys that the image's v1.{{ match }} may refuse;
        set talosVersion to v1.{{ match }}
  - given: infrastructure.vip
    at: strategicPatches
    matching: 'vip:\s+ip: "?(\d+\.\d+\.\d+\.\d+)'
    refuse: isIP(infrastructure.vip) && !text(spec).contains(infrastructure.vip)
    message: Talos serves {{ match }}, and the endpoint is {{ infrastructure.vip }}, which nothing answers; make them the same
    evidence: genConfigs in controllers/talosconfig_controller.go takes the endpoint from the Cluster
