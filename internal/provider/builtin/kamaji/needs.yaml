# Evidence names a file in the source of cluster-api-control-plane-provider-kamaji, at the release below.
version: 1
readAt: v0.20.0
group: controlplane.cluster.x-k8s.io
kinds:
- kind: KamajiControlPlane
  references:
  - at: deployment.externalClusterReference.kubeconfigSecretName
    kind: Secret
    namespaceFrom: kubeconfigSecretNamespace
    keysFrom: kubeconfigSecretKey
    otherwise: the control plane is not deployed
    evidence: controllers/kamajicontrolplane_controller_externalreference.go
  needs:
  - at: network.serviceType
    evidence: controllers/kamajicontrolplane_controller_tcp.go; clastix/kamaji#432
    rules:
    - refuse: self == 'NodePort' && parent.serviceAddress == ''
      message: with a NodePort Kamaji has no address to advertise, so it makes no Pods; set serviceAddress, or use a LoadBalancer
    - when: >-
        self == 'ClusterIP' && !has(parent.ingress) && !has(parent.gateway) && parent.serviceAddress == '' && !has(parent.advertiseAddress)
      refuse: groups.exists(g, !g.machine.kind.startsWith('Kubevirt'))
      message: only the management cluster can reach a ClusterIP, so the Machines never join; use a LoadBalancer, an ingress or a gateway
  - at: network.certSANs.*
    refuse: isHostPort(self)
    message: a name in a certificate takes no port, so the control plane is not made; remove the port
    evidence: ErrUnsupportedCertificateSAN in controllers/kamajicontrolplane_controller_tcp.go
  - at: [network.dnsServiceIPs.*, addons.coreDNS.dnsServiceIPs.*]
    when: isIP(self) && size(cluster.spec.clusterNetwork.services.cidrBlocks) > 0
    refuse: sharedAddress(self, cluster.spec.clusterNetwork.services.cidrBlocks) == ''
    message: "{{ self }} lies outside the Cluster's service network, so CoreDNS gets no Service; choose an address inside it"
    evidence: controllers/kamajicontrolplane_controller_tcp.go takes the service network from the Cluster
  - when: >-
      !has(spec.network.ingress) && !has(spec.network.gateway) && !has(spec.network.advertiseAddress) &&
      infrastructure.kind in ['Metal3Cluster', 'ProxmoxCluster', 'VSphereCluster'] && infrastructure.vip != ''
    evidence: checkGenericCluster in controllers/kamajicontrolplane_controller_cluster_patch.go
    rules:
    - at: network.serviceAddress
      refuse: self != '' && self != infrastructure.vip
      message: >-
        the {{ infrastructure.kind }}'s endpoint is {{ infrastructure.vip }}, and the control plane is never ready with another;
        make them the same
    - refuse: >-
        cel.bind(port, cluster.spec.clusterNetwork.apiServerPort,
          infrastructure.spec.controlPlaneEndpoint.port != (port == 0 ? 6443 : port))
      blame: "[infrastructure.spec.controlPlaneEndpoint.port]"
      message: >-
        Kamaji serves on the Cluster's apiServerPort, 6443 by default, and the control plane is never ready while the endpoint has
        another port; make them the same
  - in: infrastructure
    when: object.kind == 'OpenStackCluster' && object.isManaged
    at: apiServerLoadBalancer.enabled
    refuse: self
    message: this balancer becomes the endpoint, and Kamaji's Pods are not behind it, so the Machines never join; turn it off
    fix: {value: false}
    evidence: docs/providers-openstack.md
