sound:
  KubeadmControlPlane: {replicas: 3, version: v1.34.1}
  MachineDeployment: {replicas: 2, template: {spec: {version: v1.34.1}}}
  KubeadmConfigTemplate: {preKubeadmCommands: [date]}
  AWSCluster: {region: eu-west-1}
  AWSMachineTemplate: {instanceType: t3.large, iamInstanceProfile: nodes}
cases:
- want: listen on port 8443, and the AWSCluster sends their traffic to port 6443
  wrong:
    KubeadmControlPlane: {kubeadmConfigSpec: {initConfiguration: {localAPIEndpoint: {bindPort: 8443}}, joinConfiguration: {controlPlane: {localAPIEndpoint: {bindPort: 8443}}}}}
  right: {AWSCluster: {controlPlaneLoadBalancer: {loadBalancerType: disabled}}}
- want: listens on 6443 whatever
  wrong: {AWSCluster: {controlPlaneLoadBalancer: {loadBalancerType: nlb}}, Cluster: {clusterNetwork: {apiServerPort: 443}}}
  right: {AWSCluster: {controlPlaneLoadBalancer: {loadBalancerType: classic}}}
- want: needs port 9345 open
  wrong:
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    RKE2ControlPlane: {replicas: 3, version: v1.34.1+rke2r1, serverConfig: {cloudProviderName: external}}
    RKE2ConfigTemplate: {}
    MachineDeployment: {template: {spec: {version: v1.34.1+rke2r1}}}
  right: {AWSCluster: {controlPlaneLoadBalancer: {loadBalancerType: nlb, additionalListeners: [{port: 9345}]}}}
- want: dial port 9345
  wrong:
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    RKE2ControlPlane: {replicas: 3, version: v1.34.1+rke2r1, serverConfig: {cloudProviderName: external}}
    RKE2ConfigTemplate: {}
    MachineDeployment: {template: {spec: {version: v1.34.1+rke2r1}}}
    AWSMachineTemplate: {additionalSecurityGroups: [{id: sg-1}]}
  right: {RKE2ControlPlane: {registrationMethod: internal-first}}
- want: needs port 9443 open
  wrong: {KubeadmControlPlane: null, MachineDeployment: null, K0sControlPlane: {replicas: 3, version: v1.34.1}}
  right: {AWSCluster: {network: {cni: {cniIngressRules: [{description: all, protocol: "-1", fromPort: 0, toPort: 0}]}}}}
- want: dial port 8132
  wrong: {KubeadmControlPlane: null, KubeadmConfigTemplate: null, K0sWorkerConfigTemplate: {}, K0sControlPlane: {replicas: 1, version: v1.34.1}}
  right: {K0sControlPlane: {k0sConfigSpec: {args: [--disable-components=konnectivity-server]}}}
- want: eu-west-2a is no zone of this Cluster
  wrong: {MachineDeployment: {template: {spec: {failureDomain: eu-west-2a}}}}
  right: {MachineDeployment: {template: {spec: {failureDomain: eu-west-1-ham-1a}}}}
- want: does not allow this namespace
  wrong:
    AWSCluster: {identityRef: {kind: AWSClusterRoleIdentity, name: demo}}
    AWSClusterRoleIdentity: {roleARN: a, allowedNamespaces: {list: [other]}}
  right: {AWSClusterRoleIdentity: {allowedNamespaces: {list: [other, team]}}}
- want: does not allow this namespace
  wrong: {AWSCluster: {identityRef: {kind: AWSClusterStaticIdentity, name: demo}}, AWSClusterStaticIdentity: {secretRef: a}}
  right: {AWSClusterStaticIdentity: {allowedNamespaces: {}}}
- want: needs its subnets listed
  wrong: {AWSCluster: {network: {vpc: {id: vpc-1}}}}
  right: {AWSCluster: {network: {subnets: [{id: subnet-1}]}}}
- want: so the subnet cannot be made
  wrong:
    AWSCluster: {network: {subnets: [{id: a, cidrBlock: 10.0.0.0/24, availabilityZone: eu-west-1, isPublic: true}, {id: b, cidrBlock: 10.0.1.0/24, availabilityZone: eu-west-1a, isPublic: false}]}}
  right:
    AWSCluster: {network: {subnets: [{id: a, cidrBlock: 10.0.0.0/24, availabilityZone: eu-west-1a, isPublic: true}, {id: b, cidrBlock: 10.0.1.0/24, availabilityZone: eu-west-1a, isPublic: false}]}}
- want: needs a public subnet
  wrong: {AWSCluster: {network: {subnets: [{id: b, cidrBlock: 10.0.1.0/24, availabilityZone: eu-west-1a, isPublic: false}]}}}
  right: {AWSCluster: {network: {vpc: {id: vpc-1}}}}
- want: outside the VPC's range
  wrong:
    AWSCluster: {network: {subnets: [{id: a, cidrBlock: 10.0.0.0/24, availabilityZone: eu-west-1a, isPublic: true}, {id: b, cidrBlock: 10.1.1.0/24, availabilityZone: eu-west-1a, isPublic: false}]}}
  right: {AWSCluster: {network: {vpc: {cidrBlock: 10.0.0.0/15}}}}
- want: overlaps another subnet
  wrong:
    AWSCluster: {network: {subnets: [{id: a, cidrBlock: 10.0.0.0/24, availabilityZone: eu-west-1a, isPublic: true}, {id: b, cidrBlock: 10.0.0.128/25, availabilityZone: eu-west-1a, isPublic: false}]}}
  right:
    AWSCluster: {network: {subnets: [{id: a, cidrBlock: 10.0.0.0/24, availabilityZone: eu-west-1a, isPublic: true}, {id: b, cidrBlock: 10.0.1.0/24, availabilityZone: eu-west-1a, isPublic: false}]}}
- want: add a public subnet in eu-west-1b
  wrong:
    AWSCluster: {network: {subnets: [{id: a, cidrBlock: 10.0.0.0/24, availabilityZone: eu-west-1a, isPublic: true}, {id: b, cidrBlock: 10.0.1.0/24, availabilityZone: eu-west-1b, isPublic: false}]}}
  right:
    AWSCluster: {network: {subnets: [{id: a, cidrBlock: 10.0.0.0/24, availabilityZone: eu-west-1a, isPublic: true}, {id: b, cidrBlock: 10.0.1.0/24, availabilityZone: eu-west-1a, isPublic: false}]}}
- want: has no private subnet
  wrong: {AWSCluster: {network: {subnets: [{id: a, cidrBlock: 10.0.0.0/24, availabilityZone: eu-west-1a, isPublic: true}]}}}
  right: {AWSMachineTemplate: {publicIP: true}}
- want: has no private subnet in eu-west-1b
  wrong:
    AWSCluster: {network: {subnets: [{id: a, cidrBlock: 10.0.0.0/24, availabilityZone: eu-west-1a, isPublic: true}, {id: b, cidrBlock: 10.0.1.0/24, availabilityZone: eu-west-1a, isPublic: false}]}}
    MachineDeployment: {template: {spec: {failureDomain: eu-west-1b}}}
  right: {MachineDeployment: {template: {spec: {failureDomain: eu-west-1a}}}}
- want: the subnet lies outside eu-west-1b
  wrong:
    AWSCluster: {network: {subnets: [{id: a, cidrBlock: 10.0.0.0/24, availabilityZone: eu-west-1a, isPublic: true}, {id: b, cidrBlock: 10.0.1.0/24, availabilityZone: eu-west-1a, isPublic: false}]}}
    MachineDeployment: {template: {spec: {failureDomain: eu-west-1b}}}
    AWSMachineTemplate: {subnet: {id: b}}
  right: {MachineDeployment: {template: {spec: {failureDomain: eu-west-1a}}}}
- want: without an iamInstanceProfile
  wrong: {AWSMachineTemplate: {iamInstanceProfile: null}}
  right: {AWSMachineTemplate: {cloudInit: {insecureSkipSecretsManager: true}}}
- want: has no s3Bucket
  wrong: {KubeadmConfigTemplate: {format: ignition}}
  right: {AWSCluster: {s3Bucket: {name: boot}}}
- want: cannot read the KubeadmConfig's cloud-config
  wrong: {AWSCluster: {s3Bucket: {name: boot}}, AWSMachineTemplate: {ignition: {version: "3.4"}}}
  right: {KubeadmConfigTemplate: {format: ignition}, KubeadmControlPlane: {kubeadmConfigSpec: {format: ignition}}}
- want: looked up by the Machines' version
  wrong: {MachineDeployment: {template: {spec: {version: null}}}}
  right: {AWSMachineTemplate: {ami: {id: ami-1}}}
- want: stays in Secrets Manager
  wrong:
    AWSCluster: null
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    AWSManagedCluster: {}
    AWSManagedControlPlane: {region: eu-west-1, version: v1.34.1}
    NodeadmConfigTemplate: {}
    AWSMachineTemplate: {ami: {eksLookupType: AmazonLinux2023}}
  right: {AWSMachineTemplate: {cloudInit: {insecureSkipSecretsManager: true}}}
- want: boots only from a NodeadmConfig
  wrong:
    AWSCluster: null
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    AWSManagedCluster: {}
    AWSManagedControlPlane: {region: eu-west-1, version: v1.34.1}
    EKSConfigTemplate: {}
    AWSMachineTemplate: {ami: {eksLookupType: AmazonLinux2023}}
  right: {AWSMachineTemplate: {ami: {id: ami-1, eksLookupType: null}}}
- want: no Amazon Linux 2 image
  wrong:
    AWSCluster: null
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    AWSManagedCluster: {}
    AWSManagedControlPlane: {region: eu-west-1, version: v1.34.1}
    EKSConfigTemplate: {}
  right: {MachineDeployment: {template: {spec: {version: v1.32.9}}}}
- want: no Amazon Linux 2 image
  wrong:
    AWSCluster: null
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    AWSManagedCluster: {}
    AWSManagedControlPlane: {region: eu-west-1, version: v1.34.1}
    MachineDeployment: null
    MachinePool: {replicas: 2, template: {spec: {version: v1.34.1}}}
    AWSManagedMachinePool: {}
  right: {AWSManagedMachinePool: {amiType: AL2023_x86_64_STANDARD}}
- want: needs an EKS control plane
  wrong:
    MachineDeployment: null
    MachinePool: {replicas: 2, template: {spec: {version: v1.34.1}}}
    AWSManagedMachinePool: {amiType: CUSTOM}
  right:
    AWSCluster: null
    KubeadmControlPlane: null
    KubeadmConfigTemplate: null
    AWSManagedCluster: {}
    AWSManagedControlPlane: {region: eu-west-1, version: v1.34.1}
- want: eu-west-1 is no zone of eu-west-1
  wrong:
    MachineDeployment: null
    MachinePool: {replicas: 2, template: {spec: {version: v1.34.1}}}
    AWSMachinePool: {minSize: 1, maxSize: 4, availabilityZones: [eu-west-1], awsLaunchTemplate: {}}
  right: {AWSMachinePool: {availabilityZones: [eu-west-1b]}}
- want: lie outside the AWSMachinePool's 3 to 4
  wrong:
    MachineDeployment: null
    MachinePool: {replicas: 2, template: {spec: {version: v1.34.1}}}
    AWSMachinePool: {minSize: 3, maxSize: 4, awsLaunchTemplate: {}}
  right: {MachinePool: {metadata: {annotations: {cluster.x-k8s.io/replicas-managed-by: external}}}}
- want: has no subnet in eu-west-1c
  wrong:
    AWSCluster: {network: {vpc: {id: vpc-1}, subnets: [{id: subnet-1, availabilityZone: eu-west-1a}]}}
    MachineDeployment: null
    MachinePool: {replicas: 2, template: {spec: {version: v1.34.1}}}
    AWSMachinePool: {minSize: 1, maxSize: 4, availabilityZones: [eu-west-1c], awsLaunchTemplate: {}}
  right: {AWSCluster: {network: {subnets: [{id: subnet-1}]}}}
- want: add one in another zone
  wrong:
    <<: &eks
      AWSCluster: null
      KubeadmControlPlane: null
      KubeadmConfigTemplate: null
      MachineDeployment: null
      AWSManagedCluster: {}
    AWSManagedControlPlane: {region: eu-west-1, network: {vpc: {id: vpc-1}, subnets: [{id: subnet-1}]}}
  right: {AWSManagedControlPlane: {network: {subnets: [{id: subnet-1}, {id: subnet-2}]}}}
- want: raise the limit
  wrong: {<<: *eks, AWSManagedControlPlane: {region: eu-west-1, network: {vpc: {availabilityZoneUsageLimit: 1}}}}
  right: {AWSManagedControlPlane: {network: {vpc: {availabilityZoneUsageLimit: 2}}}}
- want: maxSize without a minSize
  wrong:
    <<: *eks
    AWSManagedControlPlane: {region: eu-west-1}
    MachinePool: {replicas: 2}
    AWSManagedMachinePool: {amiType: CUSTOM, scaling: {maxSize: 3}}
  right: {AWSManagedMachinePool: {scaling: {minSize: 0}}}
- want: AWSManagedMachinePool's 3 to 4
  wrong:
    <<: *eks
    AWSManagedControlPlane: {region: eu-west-1}
    MachinePool: {replicas: 2}
    AWSManagedMachinePool: {amiType: CUSTOM, scaling: {minSize: 3, maxSize: 4}}
  right: {MachinePool: {replicas: 4}}
- want: takes no iops
  wrong: {AWSMachineTemplate: {rootVolume: {size: 50, type: gp2, iops: 3000}}}
  right: {AWSMachineTemplate: {rootVolume: {type: gp3}}}
- want: attaches to one instance
  wrong: {AWSMachineTemplate: {networkInterfaces: [eni-1]}}
  right: {KubeadmControlPlane: {replicas: 1}, MachineDeployment: null}
- want: EKS needs one of the two
  wrong: {AWSManagedControlPlane/eks: {region: eu-west-1, endpointAccess: {public: false}}}
  right: {AWSManagedControlPlane/eks: {endpointAccess: {private: true}}}
- want: takes no remoteAccess
  wrong: {AWSManagedMachinePool/a: {remoteAccess: {sshKeyName: a}, awsLaunchTemplate: {instanceType: t3.large}}}
  right: {AWSManagedMachinePool/a: {awsLaunchTemplate: null}}
- want: has an Arm processor
  wrong: {AWSManagedMachinePool/a: {instanceType: m7gd.large, amiType: AL2023_x86_64_STANDARD}}
  right: {AWSManagedMachinePool/a: {instanceType: g4dn.xlarge}}
- want: the service network overlaps the VPC
  wrong:
    KubeadmControlPlane: null
    MachineDeployment: null
    AWSCluster: null
    AWSManagedCluster: {}
    AWSManagedControlPlane: {region: eu-west-1}
    Cluster: {clusterNetwork: {services: {cidrBlocks: [10.0.0.0/20]}}}
  right: {AWSManagedControlPlane: {network: {vpc: {cidrBlock: 10.1.0.0/16}}}}
- want: the workers' kubelets have cloud-provider
  wrong: {KubeadmConfigTemplate: {joinConfiguration: &outside {nodeRegistration: {kubeletExtraArgs: [{name: cloud-provider, value: external}]}}}}
  right: {KubeadmControlPlane: {kubeadmConfigSpec: {initConfiguration: *outside, joinConfiguration: *outside}}}
- want: a provider ID that begins with openstack
  wrong: {KubeadmConfigTemplate: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: provider-id, value: "openstack:///a"}]}}}}
  right: {KubeadmConfigTemplate: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: provider-id, value: "aws:///a/b"}]}}}}
