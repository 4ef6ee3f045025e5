labels: [bootstrap-rke2, control-plane-rke2]
kinds: [RKE2]
releases:
- {version: v0.25.0, serves: [v1beta1, v1beta2]}
- {version: v0.21.1, serves: [v1alpha1, v1beta1]}
oldContract: {releases: "<0.22.0", leftIn: v0.22.0}
versionSuffix: +rke2r1
node:
  kinds: [RKE2Config, RKE2ControlPlane]
  arguments:
    kube-apiserver: serverConfig.kubeAPIServer.extraArgs
    kube-controller-manager: serverConfig.kubeControllerManager.extraArgs
    kube-scheduler: serverConfig.kubeScheduler.extraArgs
    kubelet: agentConfig.kubelet.extraArgs
  script: [preRKE2Commands, postRKE2Commands]
  format: agentConfig.format
  addition: agentConfig.additionalUserData.config
  isStrict: agentConfig.additionalUserData.strict
  addedKeys: agentConfig.additionalUserData.data
  ownKeys: [runcmd, write_files, ntp]
  settings: [agentConfig.kubelet, agentConfig.nodeLabels, agentConfig.nodeTaints]
  ignition: butane
  isCompressed: gzipUserData
