# Objects that the webhooks accept. Each also stands for the template of its kind, in every served version that it fits.
kind: OpenStackCluster
spec: {identityRef: {name: account, cloudName: main}, managedSubnets: [{cidr: 10.0.0.0/24}], managedSecurityGroups: {}}
---
kind: OpenStackCluster
spec:
  identityRef: {name: account, cloudName: main}
  network: {filter: {name: shared}}
  subnets: [{filter: {name: nodes}}]
  apiServerLoadBalancer: {enabled: true}
  bastion: {spec: {flavor: small, image: {filter: {name: node}}}}
---
kind: OpenStackMachine
spec: {flavor: small, image: {filter: {name: node}}}
---
kind: OpenStackServer
spec: {flavor: small, image: {filter: {name: node}}, identityRef: {name: account, cloudName: main}, ports: [], sshKeyName: ops}
