# Objects that the webhooks accept. Each also stands for the template of its kind, in every served version that it fits.
kind: GCPCluster
spec: {project: shop, region: europe-west1, network: {name: main}}
---
kind: GCPMachine
spec: {instanceType: n2d-standard-4}
---
kind: GCPMachinePool
spec: {instanceType: n2d-standard-4}
---
kind: GCPManagedCluster
spec: {project: shop, region: europe-west1}
---
kind: GCPManagedControlPlane
spec: {project: shop, location: europe-west1}
---
kind: GCPManagedMachinePool
spec: {machineType: e2-medium, scaling: {minCount: 1, maxCount: 3}}
---
kind: GCPCluster
spec:
  project: shop
  region: europe-west1
  network: {firewall: {firewallRules: [{name: ping, allowed: [{IPProtocol: ICMP, ports: ["80"]}]}]}}
