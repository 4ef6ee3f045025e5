# Objects that the webhooks accept. Each also stands for the template of its kind, in every served version that it fits.
kind: AWSCluster
spec: {region: eu-west-1}
---
kind: AWSCluster
spec:
  region: eu-west-1
  controlPlaneLoadBalancer: {loadBalancerType: nlb, scheme: internal}
  secondaryControlPlaneLoadBalancer: {name: outer, loadBalancerType: nlb, scheme: internet-facing}
  network: {vpc: {id: vpc-1, cidrBlock: 10.0.0.0/16}}
---
kind: AWSCluster
metadata: {annotations: {cluster.x-k8s.io/managed-by: tool}}
spec: {controlPlaneLoadBalancer: {loadBalancerType: disabled}, controlPlaneEndpoint: {host: api.example, port: 443}}
---
kind: AWSMachine
spec: {instanceType: t3.large}
---
kind: AWSMachine
spec: {instanceType: t3.large, tenancy: host, hostAffinity: host, hostID: h-0123456789abcdef0, rootVolume: {size: 20, type: gp3}}
---
kind: AWSMachinePool
spec: {minSize: 1, maxSize: 3, awsLaunchTemplate: {instanceType: t3.large}}
---
kind: AWSManagedMachinePool
spec: {scaling: {minSize: 1, maxSize: 3}}
---
kind: AWSManagedMachinePool
spec: {awsLaunchTemplate: {name: nodes}}
---
kind: AWSManagedControlPlane
spec: {region: eu-west-1, version: v1.33.0}
---
kind: AWSManagedControlPlane
spec:
  version: v1.33.0
  network: {vpc: {id: vpc-1, ipv6: {}}}
  addons: [{name: vpc-cni, version: v1.19.0}]
  encryptionConfig: {provider: a}
---
kind: AWSManagedControlPlane
spec: {accessConfig: {authenticationMode: api}, accessEntries: [{principalARN: "arn:aws:iam::1:role/a"}]}
---
kind: AWSFargateProfile
spec: {clusterName: owner}
---
kind: AWSClusterControllerIdentity
metadata: {name: default, labels: null}
spec: {allowedNamespaces: {}}
---
kind: AWSClusterRoleIdentity
spec: {roleARN: "arn:aws:iam::1:role/a", sourceIdentityRef: {kind: AWSClusterControllerIdentity, name: default}}
---
kind: AWSClusterStaticIdentity
spec: {secretRef: account}
---
kind: AWSManagedCluster
spec: {}
---
kind: EKSConfig
spec: {}
---
kind: ROSAControlPlane
spec: {rosaClusterName: demo, region: eu-west-1, version: 4.19.0, rosaRoleConfigRef: {name: roles}, rosaNetworkRef: {name: network}}
---
kind: ROSAControlPlane
spec:
  rosaClusterName: demo
  region: eu-west-1
  version: 4.19.0
  subnets: [subnet-1]
  enableExternalAuthProviders: true
  externalAuthProviders: [{name: login, issuer: {issuerURL: "https://login.example", audiences: [cluster]}}]
  availabilityZones: [eu-west-1a]
  oidcID: a
  installerRoleARN: a
  supportRoleARN: a
  workerRoleARN: a
  rolesRef:
    ingressARN: a
    imageRegistryARN: a
    storageARN: a
    networkARN: a
    kubeCloudControllerARN: a
    nodePoolManagementARN: a
    controlPlaneOperatorARN: a
    kmsProviderARN: a
---
kind: ROSAMachinePool
spec: {nodePoolName: nodes, instanceType: m5.large}
---
kind: ROSANetwork
spec: {stackName: demo, region: eu-west-1, cidrBlock: 10.0.0.0/16, availabilityZoneCount: 2}
---
kind: ROSARoleConfig
spec: {accountRoleConfig: {prefix: demo, version: 4.19.0}, operatorRoleConfig: {prefix: demo}}
