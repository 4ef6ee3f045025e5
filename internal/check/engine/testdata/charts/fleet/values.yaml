global:
  version: v1.34.1
region: north
network:
  pods:
    cidrBlocks: [10.20.0.0/16]
controlPlane:
  replicas: 3
  size: medium
  kubeadm:
    clusterConfiguration:
      apiServer:
        certSANs: [api.example.org]
    files:
    - path: /etc/motd
      content: managed
extra:
  enabled: true
