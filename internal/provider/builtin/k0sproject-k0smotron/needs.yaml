# Evidence names a file in the source of k0smotron, at the release below.
version: 1
readAt: v2.1.0
group: controlplane.cluster.x-k8s.io
kinds:
- kind: K0sControlPlane
  bootstrap: {kind: K0sControllerConfig, at: k0sConfigSpec}
  facts:
    workers: &workers "'a K0sWorkerConfigTemplate'"
    apiPort: "text(spec.k0sConfigSpec.k0s).matches('(?m)^port: ') ? unknown : 6443"
    # detectJoinHost in internal/controller/bootstrap/controlplane_bootstrap_controller.go
    joinPorts: >-
      object.replicas < 2 ? [] :
      [int(cel.bind(port, find(text(spec.k0sConfigSpec.k0s), 'k0sApiPort: ([0-9]+)'), port == '' ? '9443' : port))]
    # docs/known-limitations.md
    endpointPorts: "size(groups) < 2 || text(spec.k0sConfigSpec).matches('konnectivity|enabled: true|externalAddress') ? [] : [8132]"
  needs:
  - at: k0sConfigSpec.args.*
    refuse: self == '--single' && (object.replicas > 1 || size(groups) > 1)
    message: with --single no other node can join, so the Cluster's other Machines wait for ever; use --enable-worker
    fix: {value: --enable-worker}
    evidence: internal/controller/bootstrap/controlplane_bootstrap_controller.go passes it to each controller
- kind: K0smotronControlPlane
  facts: {workers: *workers}
  needs:
  - at: service.type
    when: self == 'ClusterIP' && spec.externalAddress == '' && !has(spec.ingress)
    refuse: groups.exists(g, !g.machine.kind.startsWith('Kubevirt'))
    message: only the management cluster can reach a ClusterIP, so the Machines never join; use a LoadBalancer, a NodePort or an ingress
    evidence: internal/controller/controlplane/k0smotron_controlplane_controller.go makes the Service's address the endpoint
  - at: [service.apiPort, service.konnectivityPort]
    refuse: parent.type == 'NodePort' && self > 0 && (self < 30000 || self > 32767)
    message: the port becomes a node port, which must lie from 30000 to 32767, so the Service is refused; choose one of those
    caveat: that is unless the management cluster has another range
    evidence: internal/controller/k0smotron.io/k0smotroncluster_service.go
- kind: K0sControllerConfig
  group: bootstrap.cluster.x-k8s.io
  references: &files
  - at: files.*.contentFrom.secretRef.name
    kind: Secret
    keysFrom: key
    otherwise: no Machine gets bootstrap data
    evidence: internal/controller/bootstrap
  facts: {format: &format "has(spec.ignition) || spec.provisioner.type == 'ignition' ? 'ignition' : 'cloud-config'"}
- kind: K0sWorkerConfig
  group: bootstrap.cluster.x-k8s.io
  references: *files
  facts: {format: *format, joins: "['K0sControlPlane', 'K0smotronControlPlane']"}
  needs:
  - at: version
    when: isVersion(self) && isVersion(controlPlane.version)
    refuse: int(self.split('.')[1]) > int(controlPlane.version.split('.')[1])
    message: the workers install k0s {{ self }}, a later minor than the control plane's {{ controlPlane.version }}, and cannot join it
    evidence: docs/troubleshooting.md; this field wins over the Machine's version in worker_bootstrap_controller.go
- kind: RemoteMachine
  group: infrastructure.cluster.x-k8s.io
  references:
  - &key
    at: sshKeyRef.name
    kind: Secret
    keys: [value]
    otherwise: the controller cannot log in to the machine
    evidence: internal/controller/infrastructure/remote_machine_controller.go
  needs:
  - at: pool
    refuse: >-
      cel.bind(hosts, size(peers(object, 'PooledRemoteMachine', 'pool')), hosts > 0 && hosts < 32 &&
        hosts < sum(groups.filter(g, g.machine.kind == 'RemoteMachine' && g.machine.spec.pool == self).map(g, g.replicas)))
    message: the pool {{ self }} has fewer PooledRemoteMachines than the Cluster has Machines in it, so some wait for ever
    evidence: reservePooledMachine in internal/controller/infrastructure/remote_machine_controller.go
- kind: PooledRemoteMachine
  group: infrastructure.cluster.x-k8s.io
  references: [{<<: *key, at: machine.sshKeyRef.name}]
