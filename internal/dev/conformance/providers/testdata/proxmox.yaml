# Objects that the webhooks accept. Each also stands for the template of its kind, in every served version that it fits.
kind: ProxmoxCluster
spec:
  controlPlaneEndpoint: {host: 10.0.0.2, port: 6443}
  dnsServers: [10.0.0.1]
  ipv4Config: {addresses: [10.0.0.20-10.0.0.40], prefix: 24, gateway: 10.0.0.1}
---
kind: ProxmoxMachine
spec: {sourceNode: pve1, templateID: 100, network: {networkDevices: [{name: net0, bridge: vmbr0}]}}
---
kind: ProxmoxMachine
spec: {sourceNode: pve1, templateID: 100, network: {default: {bridge: vmbr0}}}
