# Evidence names a file in the source of cluster-api-provider-metal3, at the release below.
version: 1
readAt: v1.13.2
group: infrastructure.cluster.x-k8s.io
kinds:
- kind: Metal3Cluster
  facts:
    vip: spec.controlPlaneEndpoint.host
    setsProviderID: "has(spec.cloudProviderEnabled) ? !spec.cloudProviderEnabled : has(spec.noCloudProvider) && spec.noCloudProvider"
- kind: Metal3Machine
  references:
  - at: dataTemplate.name
    kind: Metal3DataTemplate
    namespaceFrom: namespace
    otherwise: the Machines wait for their metadata
    evidence: fetchM3DataTemplate in baremetal/utils.go
  - {at: userData.name, kind: Secret, namespaceFrom: namespace, otherwise: no host is provisioned, evidence: docs/api.md}
  - at: hostSelector
    selector: true
    kind: BareMetalHost
    group: metal3.io
    otherwise: the Machines wait for a host
    evidence: chooseHost in baremetal/metal3machine_manager.go
  facts:
    # docs/api.md lists the host's own keys, and renderMetaData in baremetal/metal3data_manager.go adds the template's.
    metadataKeys: >-
      has(spec.metaData) ? unknown : ['uuid', 'name', 'instance-id', 'local-hostname', 'metal3-name', 'metal3-namespace'] +
      (!has(spec.dataTemplate) ? [] : ['providerid'] + text(target(spec.dataTemplate, 'name').spec.metaData).split('\n').filter(line,
        line.startsWith('key: ')).map(line, line.substring(5)))
  needs:
  - at: dataTemplate
    refuse: "!(target(self, 'name').spec.clusterName in ['', cluster.metadata.name])"
    field: name
    message: >-
      the Metal3DataTemplate is for the Cluster {{ target(self, 'name').spec.clusterName }}, so the Machines of
      {{ cluster.metadata.name }} get no metadata; give each Cluster its own
    evidence: fetchM3DataTemplate in baremetal/utils.go
  - at: [userData.namespace, metaData.namespace, networkData.namespace]
    refuse: object.metadata.namespace != '' && !(self in ['', object.metadata.namespace])
    message: the Secret must be in the Machine's own namespace, or no host is provisioned
    evidence: setHostSpec in baremetal/metal3machine_manager.go
  - in: bootstrap
    when: infrastructure.setsProviderID && object.kind in ['KubeadmConfig', 'RKE2Config']
    refuse: "!text(spec).matches('(?i)metal3.io/uuid|provider-?id') && !spec.files.exists(file, has(file.contentFrom))"
    message: >-
      without a cloud provider, Metal3 finds a node by its label metal3.io/uuid, and nothing here sets it, so the Machines never get a
      node; give the kubelet that label, with the value of ds.meta_data.uuid
    evidence: SetProviderIDFromNodeLabel in baremetal/metal3machine_manager.go
  - in: bootstrap
    when: infrastructure.spec.cloudProviderEnabled && object.kind == 'KubeadmConfig'
    refuse: "!text(spec).matches('(?i)cloud-provider|provider-?id') && !spec.files.exists(file, has(file.contentFrom))"
    blame: "[infrastructure.spec.cloudProviderEnabled]"
    message: >-
      Metal3 leaves the provider ID to a cloud provider, and the kubelets are set up for none, so the Machines never get a node; set
      cloudProviderEnabled to false
    evidence: SetProviderIDFromCloudProviderNode in baremetal/metal3machine_manager.go; metal3-io/cluster-api-provider-metal3#10
  - at: dataTemplate
    evidence: getReferencedPools in baremetal/metal3data_manager.go; metal3-io/ip-address-manager#12
    rules:
    - field: name
      refuse: >-
        targets(target(self, 'name')).exists(pool, addressCount(pool.ranges) > 0 && addressCount(pool.ranges) <
          sum(groups.filter(g, targets(g.machine).exists(data, pool in targets(data))).map(g, g.replicas)))
      message: a pool of the Metal3DataTemplate has fewer addresses than the Cluster's Machines draw, so some wait for ever; widen it
  - at: image.checksumType
    refuse: >-
      cel.bind(named, find(parent.checksum, r'\.(md5|sha256|sha512)(?:sum)?$'), self in ['md5', 'sha256', 'sha512'] && (named != '' ?
        named != self :
        parent.checksum.matches('^[0-9a-f]{32,}$') && size(parent.checksum) != {'md5': 32, 'sha256': 64, 'sha512': 128}[self]))
    message: the checksum is not of type {{ self }}, so each host refuses the image; make them agree
    evidence: setHostSpec in baremetal/metal3machine_manager.go; the user guide's troubleshooting page
- kind: Metal3DataTemplate
  references:
  - at: [networkData.networks.ipv4.*.fromPoolRef.name, networkData.networks.ipv6.*.fromPoolRef.name]
    where: {kind: [InClusterIPPool]}
    kind: InClusterIPPool
    group: ipam.cluster.x-k8s.io
    otherwise: the Machines wait for an address
    evidence: baremetal/metal3data_manager.go
  - &pool
    at: [networkData.networks.ipv4.*.ipAddressFromIPPool, networkData.networks.ipv6.*.ipAddressFromIPPool]
    kind: IPPool
    group: ipam.metal3.io
    otherwise: the Machines wait for an address
    evidence: getReferencedPools in baremetal/metal3data_manager.go
  - <<: *pool
    at: [networkData.networks.ipv4.*.fromPoolRef.name, networkData.networks.ipv6.*.fromPoolRef.name]
    where: {kind: [IPPool]}
  needs:
  - at:
    - networkData.networks.ipv4.*.link
    - networkData.networks.ipv6.*.link
    - networkData.networks.ipv4DHCP.*.link
    - networkData.networks.ipv6DHCP.*.link
    - networkData.networks.ipv6SLAAC.*.link
    - networkData.links.vlans.*.vlanLink
    - networkData.links.bonds.*.bondLinks.*
    refuse: "cel.bind(links, spec.networkData.links, !(links.ethernets + links.bonds + links.vlans).exists(link, link.id == self))"
    message: no link has the id {{ self }}, so the host comes up without this network; name one of networkData.links
    evidence: renderNetworkData in baremetal/metal3data_manager.go copies the name unchecked
