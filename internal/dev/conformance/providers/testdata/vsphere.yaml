# Objects that the webhooks accept. Each also stands for the template of its kind, in every served version that it fits.
kind: VSphereCluster
spec: {server: vcenter.example}
---
kind: VSphereCluster
spec: {controlPlaneEndpoint: {host: api.example, port: 443}}
---
kind: VSphereMachine
spec: {template: node, network: {devices: [{networkName: vms, dhcp4: true}]}}
---
kind: VSphereMachine
spec: {className: small, imageName: node}
---
kind: VSphereVM
spec: {template: node, network: {devices: [{networkName: vms}]}}
---
kind: VSphereDeploymentZone
spec: {failureDomain: east, placementConstraint: {folder: vms}}
---
kind: VSphereFailureDomain
spec:
  region: {name: east, type: Datacenter, tagCategory: region}
  zone: {name: a, type: Datacenter, tagCategory: zone}
  topology: {datacenter: east}
