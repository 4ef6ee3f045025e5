# Cluster API's contracts, and the agreements between objects that hold whatever the provider. A provider joins in by stating the
# facts that these read. Evidence names a file in the source of Cluster API, at the release below.
version: 1
readAt: v1.14.2
group: cluster.x-k8s.io
kinds:
- kind: Cluster
  references:
  - namedAfter: -kubeconfig
    kind: Secret
    keys: [value]
    labels: {cluster.x-k8s.io/cluster-name: ""}
    otherwise: the controllers cannot reach the Cluster
    evidence: the Secret cache in core/setup/setup.go holds only those with the label
  - namedAfter: -ca
    kind: Secret
    keys: [tls.crt]
    otherwise: the Cluster's certificates cannot be loaded
    evidence: util/secret/certificates.go
  needs:
  - use: switches
  - use: endpoint
  - in: metadata
    at: [annotations."controlplane.cluster.x-k8s.io/skip-coredns", annotations."controlplane.cluster.x-k8s.io/skip-kube-proxy"]
    message: "{{ key }} is read only on the control plane, so the add-on is still upgraded; move it there"
    evidence: controlplane/kubeadm reads it from the KubeadmControlPlane
- kind: MachineDeployment
  facts:
    isControlPlane: "false"
    version: spec.template.spec.version
    replicas: &replicas "has(spec.replicas) ? spec.replicas : 1"
    zone: spec.template.spec.failureDomain
    surges: "!text(has(spec.rollout) ? spec.rollout : has(spec.strategy) ? spec.strategy : '').matches('maxSurge: 0%?\\n|OnDelete')"
  needs:
  - use: switches
  - use: autoscaler
  - {at: template.spec.failureDomain, use: zone}
  - at: selector.matchLabels."cluster.x-k8s.io/deployment-name"
    refuse: self != object.metadata.name
    message: >-
      each Machine gets this label with the value {{ object.metadata.name }}, so the selector matches none and Machines are made without
      end; use the MachineDeployment's name, here and in the template
    evidence: machineLabelsFromMachineSet in core/reconcilers/machineset; outscale/cluster-api-provider-outscale#543
- kind: MachinePool
  facts: {isControlPlane: "false", version: spec.template.spec.version, replicas: *replicas, zone: "''", surges: "false"}
  needs: [{use: switches}, {use: autoscaler}, {at: failureDomains.*, use: zone}]
- kind: Machine
  facts:
    isControlPlane: "'cluster.x-k8s.io/control-plane' in object.metadata.labels"
    version: spec.version
    replicas: "1"
    zone: spec.failureDomain
    surges: "false"
  needs: [{use: switches}, {at: failureDomain, use: zone}]
- kind: ClusterResourceSet
  group: addons.cluster.x-k8s.io
  references: [{at: resources.*.name, where: {kind: [Secret]}, kind: Secret, otherwise: it is not applied, evidence: the set's controller}]

- kind: "*ControlPlane"
  facts:
    isControlPlane: "true"
    version: spec.version
    replicas: *replicas
    zone: "''"
    surges: >-
      !text(has(spec.rollout) ? spec.rollout : has(spec.rolloutStrategy) ? spec.rolloutStrategy : '').matches(r'maxSurge: 0\n|OnDelete')
  needs: [{use: switches}]
- kind: "*Cluster"
  needs:
  - use: switches
  - use: endpoint
  - given: object.backendPort
    evidence: each provider's fact names its source
    refuse: object.backendPort != controlPlane.apiPort
    blame: "[object.backendPort, controlPlane.apiPort]"
    message: >-
      the API servers listen on port {{ controlPlane.apiPort }}, and the {{ object.kind }} sends their traffic to port
      {{ object.backendPort }}, so the control plane is never reached; {{ object.backendPortAdvice }}
  - given: object.closedPorts
    evidence: each provider's fact names its source
    when: size(object.closedPorts) > 0
    message: >-
      the {{ controlPlane.kind }} needs port {{ object.closedPorts[0] }} open on its Machines, and the firewall of the {{ object.kind }}
      keeps it shut, so nodes cannot join; {{ object.closedPortsAdvice }}
  - given: object.forwardedPorts
    evidence: each provider's fact names its source
    when: controlPlane.endpointPorts.exists(port, !(port in object.forwardedPorts))
    message: >-
      the nodes of the {{ controlPlane.kind }} dial port {{ controlPlane.endpointPorts[0] }} of the endpoint, and the load balancer does
      not forward it, so they do not work; {{ object.forwardedPortsAdvice }}
  - given: object.vip
    at: controlPlaneEndpoint.host
    refuse: sharedAddress(self, cluster.spec.clusterNetwork.services.cidrBlocks) != ''
    message: "{{ self }} lies in the Cluster's service network, so the nodes' traffic to it goes astray; move that network"
    evidence: kube-proxy and the CNI claim that range on each node; aws/eks-anywhere#6532
  - given: object.nodeRanges
    evidence: kube-proxy and the CNI claim those ranges on each node
    rules:
    - in: cluster
      at: [clusterNetwork.pods.cidrBlocks.*, clusterNetwork.services.cidrBlocks.*]
      refuse: sharedAddress(self, infrastructure.nodeRanges) != ''
      message: >-
        {{ self }} holds addresses that the {{ infrastructure.kind }} gives to nodes, such as
        {{ sharedAddress(self, infrastructure.nodeRanges) }}, so traffic to those goes astray; choose a range outside the nodes' network
- kind: "*Machine"
  needs:
  - referring: IPPool
    evidence: docs/book/src/developer/providers/contracts/ipam.md; kubernetes-sigs/cluster-api-ipam-provider-in-cluster#179
    rules:
    - field: name
      refuse: >-
        cel.bind(pool, target(self, 'name'), sum(groups.map(g, g.replicas * size(targets(g.machine).filter(t, t == pool)))) >
          addressCount(pool.ranges))
      message: >-
        the pool has {{ addressCount(target(self, 'name').ranges) }} addresses, fewer than the Cluster's Machines draw from it,
        so some wait for ever; widen the pool
    - field: name
      refuse: >-
        group.surges && group.replicas > 0 && cel.bind(pool, target(self, 'name'),
          sum(groups.map(g, g.replicas * size(targets(g.machine).filter(t, t == pool)))) == addressCount(pool.ranges))
      message: >-
        the Cluster's Machines take all {{ addressCount(target(self, 'name').ranges) }} addresses of the pool, so a rollout waits
        for ever for its first new Machine; add an address, or set maxSurge to 0
    - field: name
      refuse: isIP(infrastructure.vip) && sharedAddress(infrastructure.vip, target(self, 'name').ranges) != ''
      message: >-
        the pool holds {{ infrastructure.vip }}, the control plane's endpoint, and may give it to a Machine; exclude it from the pool
    - field: name
      refuse: >-
        sharedAddress([cluster.spec.clusterNetwork.pods.cidrBlocks, cluster.spec.clusterNetwork.services.cidrBlocks],
          target(self, 'name').ranges) != ''
      message: the pool's addresses lie in the Cluster's pod or service network, so traffic to the nodes goes astray; move that network
- kind: "*Config"
  needs:
  - given: object.joins
    in: group
    at: [template.spec.bootstrap.configRef.kind, bootstrap.configRef.kind]
    # A managed pool reads no bootstrap data, so any configuration can stand in.
    refuse: "!(controlPlane.kind in bootstrap.joins) && !machine.kind.endsWith('ManagedMachinePool')"
    message: >-
      the {{ bootstrap.kind }} is only for {{ bootstrap.joins.join(' and ') }}, so these Machines never join the {{ controlPlane.kind }}
    evidence: each provider's fact names its source
  - given: machine.idScheme
    evidence: a Machine finds its node by provider ID, in core/reconcilers/machine; each provider's fact names its source
    rules:
    - matching: '\b(aws|azure|gce|hcloud|metal3|openstack|proxmox|vsphere)://'
      when: text(spec).matches('(?i)provider-?id.{1,6}' + match + '://')
      refuse: "!text(spec).contains(machine.idScheme + '://')"
      message: >-
        the nodes get a provider ID that begins with {{ match }}, and the {{ machine.kind }}'s begins with {{ machine.idScheme }}, so no
        Machine finds its node; use that scheme
    - given: object.idAdvice
      refuse: object.idAdvice != '' && !(text(spec) + text(machine.spec)).matches('(?i)cloud.?(provider|controller)|provider.?id')
      message: >-
        nothing here gives the nodes a provider ID, so no {{ machine.kind }} finds its node and the Machines never run;
        {{ object.idAdvice }}
      caveat: that is unless the image or an add-on sets it
  - given: machine.metadataKeys
    matching: '\{\{-?\s*ds\.meta_data(?:\.|\[\\?["''])([\w-]+)(?:\\?["'']\])?\s*-?\}\}'
    refuse: "!machine.metadataKeys.exists(known, known.replace('-', '_') == match.replace('-', '_'))"
    message: >-
      the {{ machine.kind }} has no metadata key {{ match }} here, so cloud-init leaves a marker in its place;
      it has {{ machine.metadataKeys.distinct().join(', ') }}
    evidence: each provider's fact names its source

- kind: KubeadmControlPlane
  group: controlplane.cluster.x-k8s.io
  bootstrap: {kind: KubeadmConfig, at: kubeadmConfigSpec}
  facts:
    apiPort: >-
      text(spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs).contains('secure-port') ? unknown :
      cel.bind(port, spec.kubeadmConfigSpec.initConfiguration.localAPIEndpoint.bindPort, port == 0 ? 6443 : port)
    hasCloudController: >-
      text(spec.kubeadmConfigSpec.joinConfiguration.nodeRegistration.kubeletExtraArgs).matches(r'cloud-provider(:|\s+value:) external')
  needs:
  - at: kubeadmConfigSpec.joinConfiguration.nodeRegistration.kubeletExtraArgs
    when: text(spec.kubeadmConfigSpec.initConfiguration.nodeRegistration).matches(r'cloud-provider(:|\s+value:) external')
    refuse: size(self) > 0 && !text(self).matches('cloud-provider|provider-id')
    message: >-
      only the first node has cloud-provider set to external, so each later one gets no provider ID and its Machine never runs;
      add the argument here
    evidence: nothing in controlplane/kubeadm copies the kubelet's arguments to the join configuration
  - given: machine.idScheme
    when: "!text(spec.kubeadmConfigSpec).matches('(?i)provider-?id') && !spec.kubeadmConfigSpec.files.exists(file, has(file.contentFrom))"
    refuse: >-
      !text([spec.kubeadmConfigSpec.initConfiguration, spec.kubeadmConfigSpec.joinConfiguration, spec.kubeadmConfigSpec.files,
        spec.kubeadmConfigSpec.preKubeadmCommands]).contains('cloud-provider') &&
      groups.exists(g, !g.isControlPlane && g.machine.kind == machine.kind && text(g.bootstrap.spec).contains('cloud-provider: external'))
    field: kubeadmConfigSpec.initConfiguration.nodeRegistration.kubeletExtraArgs
    message: >-
      the workers' kubelets have cloud-provider set to external and these do not, so the control plane's nodes get no provider ID and
      its Machines never run; add the argument, under joinConfiguration too
    caveat: that is unless the image sets it
    evidence: a Machine finds its node by provider ID, in core/reconcilers/machine
  - at: kubeadmConfigSpec.initConfiguration.localAPIEndpoint.bindPort
    refuse: >-
      cel.bind(later, spec.kubeadmConfigSpec.joinConfiguration.controlPlane.localAPIEndpoint.bindPort,
        object.apiPort != (later == 0 ? 6443 : later))
    message: >-
      only the first node listens on port {{ self }}, so the endpoint misses every later one; give
      joinConfiguration.controlPlane.localAPIEndpoint the same bindPort
    evidence: calculateAPIServerPort in controlplane/kubeadm; nothing copies the port to the join configuration
- kind: KubeadmConfig
  group: bootstrap.cluster.x-k8s.io
  facts: {format: "spec.format == '' ? 'cloud-config' : spec.format"}
  references:
  - at: [files.*.contentFrom.secret.name, users.*.passwdFrom.secret.name]
    kind: Secret
    keysFrom: key
    otherwise: no Machine gets bootstrap data
    evidence: resolveFiles and resolveUsers in the kubeadm bootstrap controller
  needs:
  - given: controlPlane.workers
    in: group
    at: [template.spec.bootstrap.configRef.kind, bootstrap.configRef.kind]
    message: >-
      kubeadm cannot join the {{ controlPlane.kind }}, so these Machines never become nodes; bootstrap them with {{ controlPlane.workers }}
    evidence: each provider's fact names its source
  - given: controlPlane.hasCloudController
    when: controlPlane.hasCloudController && !group.isControlPlane && machine.kind == controlPlane.machine.kind
    refuse: "!text(spec).matches('(?i)cloud-provider|provider-?id') && !spec.files.exists(file, has(file.contentFrom))"
    field: joinConfiguration.nodeRegistration.kubeletExtraArgs
    message: >-
      the control plane's kubelets have cloud-provider set to external and these do not, so their nodes get no provider ID and the
      Machines never run; add the argument
    caveat: that is unless the image sets it
    evidence: a Machine finds its node by provider ID; kubernetes-sigs/cluster-api-provider-vsphere#808
  - given: infrastructure.vip
    at: files.*.content
    matching: 'name: (?:vip_)?address\s+value: "?(\d+\.\d+\.\d+\.\d+)'
    when: self.contains('kube-vip') && isIP(infrastructure.vip)
    evidence: kubeadm init waits for the endpoint, which kube-vip serves
    rules:
    - refuse: match != infrastructure.vip && !text(spec.files).contains(infrastructure.vip)
      message: >-
        kube-vip serves {{ match }}, and the endpoint is {{ infrastructure.vip }}, so the first node waits for an address that
        nothing answers; make them the same
    - when: match == infrastructure.vip && !self.contains('lb_enable')
      refuse: infrastructure.spec.controlPlaneEndpoint.port != controlPlane.apiPort
      blame: "[infrastructure.spec.controlPlaneEndpoint.port]"
      message: >-
        the endpoint has port {{ infrastructure.spec.controlPlaneEndpoint.port }}, and kube-vip passes it unchanged to API servers
        that listen on {{ controlPlane.apiPort }}, so nothing answers; make them the same

rules:
  endpoint:
  - at: controlPlaneEndpoint.host
    refuse: self.matches('/|^[^:]+:[0-9]+$')
    message: the host is joined to the port as it stands, so nothing reaches the API servers; write a bare name or address
    evidence: APIEndpoint.String in api/core/v1beta2/cluster_types.go
  switches:
  - in: metadata
    evidence: util/annotations/helpers.go tests only whether the annotation is there
    rules:
    - at:
      - annotations."cluster.x-k8s.io/paused"
      - annotations."cluster.x-k8s.io/skip-remediation"
      - annotations."machine.cluster.x-k8s.io/exclude-node-draining"
      - annotations."controlplane.cluster.x-k8s.io/skip-coredns"
      - annotations."controlplane.cluster.x-k8s.io/skip-kube-proxy"
      refuse: self.lowerAscii() == 'false'
      message: '{{ key }} takes effect whatever its value, even "false"; remove the annotation to turn it off'
      fix: {remove: true}
    - at:
      - labels."cluster.x-k8s.io/paused"
      - labels."cluster.x-k8s.io/replicas-managed-by"
      - labels."cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size"
      - labels."cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"
      refuse: "!(key in object.metadata.annotations)"
      message: "{{ key }} is read only as an annotation, so as a label it does nothing"
  autoscaler:
  - evidence: docs/book/src/tasks/automated-machine-management/autoscaling.md
    rules:
    - in: metadata
      at:
      - annotations."cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size"
      - annotations."cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"
      refuse: "!['min', 'max'].all(end, key.substring(0, size(key) - 8) + end + '-size' in object.metadata.annotations)"
      message: the autoscaler takes a group only with both a min-size and a max-size annotation, so it leaves this one alone
    - at: template.metadata.annotations."cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"
      refuse: "!(key in object.metadata.annotations)"
      message: the autoscaler reads its sizes from the {{ object.kind }}'s own annotations, so here they do nothing; move them to metadata
  zone:
  - given: infrastructure.zonePattern
    refuse: self != '' && !self.matches(infrastructure.zonePattern)
    message: "{{ self }} is no zone of this Cluster, so no Machine is made there; a zone is written like {{ infrastructure.zoneExample }}"
    evidence: each provider's fact names its source
