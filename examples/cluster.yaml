# A sound Cluster. `capi-ls render examples/cluster.yaml` prints what it generates.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: production
spec:
  topology:
    classRef:
      name: standard
    version: v1.34.1
    controlPlane:
      replicas: 3
    workers:
      machineDeployments:
      - class: worker
        name: general
        replicas: 5
    variables:
    - name: region
      value: west
    - name: audit
      value: {days: 90}
