labels: [infrastructure-aws]
kinds: [AWS, EKS, Nodeadm, ROSA]
releases:
- {version: v2.11.1, serves: [v1beta2]}
- {version: v2.3.5, serves: [v1beta1, v1beta2]}
- {version: v1.5.5, serves: [v1alpha3, v1alpha4, v1beta1]}
oldContract: {releases: "<2.14.0"}
crds:
  module: sigs.k8s.io/cluster-api-provider-aws/v2
  version: v2.11.1
  sum: h1:Z/H2UtjE9frE2syrDksLZy4ouvz8CaUZk4HoVDUgSbE=
  paths: [config/crd/bases, config/webhook/manifests.yaml]
  contracts: {v1beta1: v1beta1_v1beta2}
userData: # resolveUserData in controllers/awsmachine_controller.go
  kinds: [AWSMachine]
  limit: 16384
  service: EC2
  only:
    cloud-config: {cloudInit.insecureSkipSecretsManager: "true"}
    ignition: {ignition.storageType: UnencryptedUserData}
  compressed: {uncompressedUserData: "false"}
  remedy: let it go through Secrets Manager or S3
