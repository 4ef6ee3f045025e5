# Each object here has one mistake.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: staging
spec:
  topology:
    classRef:
      name: standard
    version: v1.34.1
    variables:
    - name: regoin
      value: south
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: preview
spec:
  topology:
    classRef:
      name: standard
    version: v1.34.1
    controlPlane:
      replicas: 2
    variables:
    - name: region
      value: east
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: batch
spec:
  clusterName: production
  template:
    spec:
      clusterName: production
      bootstrap: {}
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ToyManagedMachinePool
        name: batch
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyManagedMachinePool
metadata:
  name: batch
spec:
  size: huge
