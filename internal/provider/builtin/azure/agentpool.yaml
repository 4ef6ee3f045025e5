# The AKS node pool and its template.
version: 1
defaults:
  agentPoolLabel:
  - overwrite: {metadata.labels."azuremanagedmachinepool.infrastructure.cluster.x-k8s.io/agentpoolmode": "{{ spec.mode }}"}
  agentPool:
  - {when: "self.name == ''", overwrite: {name: "{{ object.metadata.name }}"}}

rules:
  agentPool:
  - use: agentPoolOrTemplate
  - at: subnetName
    only: create
    refuse: "!self.matches(r'^[a-zA-Z0-9][\\w.-]{0,78}[a-zA-Z0-9]$')"
    message: must be 2 to 80 letters, digits, '_', '.' and '-', with a letter or a digit at each end
  - {immutable: enableEncryptionAtHost, onceSet: true}
  - at: mode
    only: update
    refuse: self != 'System' && oldSelf == 'System'
    evidence: validateLastSystemNodePool
    caveat: that is if the cluster has no other System pool
    message: is refused, since AKS needs a System pool

  agentPoolOrTemplate:
  - at: nodeLabels.*
    refuse: key.startsWith('kubernetes.azure.com')
    onKey: true
    message: cannot begin with kubernetes.azure.com, which AKS keeps for its own labels
    fix: {remove: true}
  - {only: create, use: newAgentPool, evidence: azuremanagedmachinepool_validation.go}
  - only: update
    use: sameZones
    immutable:
    - name
    - osType
    - sku
    - osDiskSizeGB
    - maxPods
    - osDiskType
    - scaleSetPriority
    - enableUltraSSD
    - enableNodePublicIP
    - nodePublicIPPrefixID
    - kubeletConfig
    - kubeletDiskType
    - linuxOSConfig
  - {immutable: [subnetName, enableFIPS], onceSet: true}
  newAgentPool:
  - {at: maxPods, refuse: self < 10 || self > 250, message: must be between 10 and 250}
  - {at: osType, refuse: "self != 'Linux' && spec.mode == 'System'", message: "needs mode: User", fix: {sibling: mode, value: User}}
  - at: name
    refuse: "size(bytes(self)) > (spec.osType == 'Windows' ? 6 : 12) || !self.matches(r'^[^\\x00-\\x60\\x7b-\\x7f][\\p{Ll}\\p{N}]*$')"
    message: >-
      must be at most {{ spec.osType == 'Windows' ? 6 : 12 }} lower-case letters and digits, with a letter first;
      spec.name sets the pool's name apart from the object's
  - at: nodePublicIPPrefixID
    rules:
    - refuse: >-
        !self.matches(r'(?i)^/?subscriptions/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/resourcegroups/[^/]+/' +
          r'providers/microsoft\.network/publicipprefixes/[^/]+$')
      message: must be in the form /subscriptions/UUID/resourceGroups/GROUP/providers/Microsoft.Network/publicIPPrefixes/NAME
    - {refuse: "!spec.enableNodePublicIP", message: "needs enableNodePublicIP: true", fix: {sibling: enableNodePublicIP, value: true}}
  - at: kubeletConfig
    rules:
    - {at: cpuCfsQuotaPeriod, refuse: "!self.endsWith('ms')", message: "must be in milliseconds, such as 100ms"}
    - at: imageGcLowThreshold
      refuse: has(parent.imageGcHighThreshold) && self > parent.imageGcHighThreshold
      message: cannot be above imageGcHighThreshold
    - at: allowedUnsafeSysctls.*
      refuse: "!self.matches(r'^(kernel\\.(shm.+|msg.+|sem)|fs\\.mqueue\\..+|net\\..+)$')"
      message: must match kernel.shm*, kernel.msg*, kernel.sem, fs.mqueue.* or net.*
  - at: linuxOSConfig.swapFileSizeMB
    refuse: "!has(spec.kubeletConfig.failSwapOn) || spec.kubeletConfig.failSwapOn"
    message: "needs kubeletConfig.failSwapOn: false"
  - at: linuxOSConfig.sysctls.netIpv4IPLocalPortRange
    refuse: >-
      !self.matches('^[0-9]{1,18} [0-9]{1,18}$') || cel.bind(ports, self.split(' ').map(port, int(port)),
        ports[0] < 1024 || ports[0] > 60999 || ports[1] < 32768 || ports[1] > 65000 || ports[0] > ports[1])
    message: must be two rising ports with a space between them, the first from 1024 to 60999 and the last from 32768 to 65000
