apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyClusterTemplate
metadata: {name: base}
spec: {template: {spec: {region: north}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyMachineTemplate
metadata: {name: base}
spec: {template: {spec: {size: small}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyMachinePoolTemplate
metadata: {name: base}
spec: {template: {spec: {size: small}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyCluster
metadata: {name: plain}
spec:
  region: north
  tags: {team: web}
  loadBalancer: {port: 443, allowedRanges: [10.0.0.0/8]}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyMachine
metadata: {name: single}
spec: {size: small}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyMachinePool
metadata: {name: batch}
spec: {size: small}
