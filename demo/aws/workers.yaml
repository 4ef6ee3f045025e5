apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata:
  name: workers
spec:
  template:
    spec:
      instanceType: m6i.large
      iamInstanceProfil: nodes.cluster-api-provider-aws.sigs.k8s.io
      rootVolume: {size: 100, type: io1}
