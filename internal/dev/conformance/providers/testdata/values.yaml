# Strings for the mutants, by a pattern for the end of a field's path. KEY stands for a key of a map.
# The first row that matches is taken. Its first value is a valid one, and the last row is for any field.
- fields: ^metadata\.name
  values: [demo, default, a, demo.east, pool1, my-windows-pool, microsoft, a-name-that-is-much-longer-than-the-limits-of-all-the-providers]
- {fields: 'image\.(url|checksum)', values: ["http://images.example/a", "https://%zz", images.example/a, /images/a, 0a1b2c, ""]}
- {fields: '(Data|template)\.namespace', values: [team, other]}
- {fields: 'strategy\.type', values: [Reboot, reboot]}
- {fields: 'Config\.addresses', values: [10.0.0.20-10.0.0.40, 10.0.0.0/24, 10.0.0.2, 10.0.0.5-10.0.0.9, "fd00::/64", 10.0.0]}
- {fields: '(networkDevices|additionalDevices)\.name', values: [net1, net0, net2, net5]}
- {fields: '(routes|routingPolicy)\.(to|from|via)', values: [10.1.0.0/16, default, all, 10.0.0.1]}
- {fields: 'hostname\.source', values: [MachineName, InfrastructureName, machineName]}
- {fields: '(logging|monitoring)Service', values: [none, logging.googleapis.com/kubernetes, monitoring.googleapis.com/kubernetes, stackdriver]}
- {fields: 'labels\.KEY', values: [team, cluster.x-k8s.io/cluster-name]}
- {fields: 'annotations\.KEY', values: [note, cluster.x-k8s.io/managed-by, aws.cluster.x-k8s.io/external-resource-tasks-gc]}
- {fields: 'annotations', values: [load-balancer, "load-balancer,target-group", volumes]}
- {fields: 'metadata\.labels', values: [owner, Other_1]}
- fields: "[tT]ags\\.KEY"
  values:
  - team
  - "aws:team"
  - "a,b"
  - ""
  - sigs.k8s.io/cluster-api-provider-aws/cluster/team_demo
  - sigs.k8s.io_cluster-api-provider-azure_cluster_demo
- {fields: "[tT]ags", values: [blue, owned, "a,b", "with space", ""]}
- {fields: 'KEY', values: [team, kubernetes.azure.com/mode, "not valid"]}
- {fields: 'operator', values: [Exists, In, Equals]}
- fields: 'secondaryCidrBlock|ipv4CidrBlock'
  values: [100.64.0.0/16, 198.19.0.0/20, 100.64.0.0/10, 100.64.0.0/29, 10.0.0.0/16, 100.64.0.0]
- fields: (?i)cidr(Block)?s?|IPRanges|ipAddrs
  values:
  - 10.0.0.0/16
  - 10.0.0.0/8
  - 10.1.0.0/16
  - 10.240.0.5/24
  - 172.16.0.0/16
  - 100.64.0.0/16
  - "fd00::/64"
  - 10.0.0.0/33
  - 10.0.0.1
  - 010.0.0.0/8
- {fields: 'dnsServiceIP', values: [192.168.0.10, 192.168.0.11, 10.0.0.10, ten]}
- {fields: 'IP|IPAddresses|host', values: [10.0.0.100, 10.0.0.7, 10.1.0.9, 10.240.0.9, 172.16.0.9, 10.0.0.1/24, localhost]}
- fields: sshPublicKey
  values:
  - c3NoLWVkMjU1MTkgQUFBQUMzTnphQzFsWkRJMU5URTVBQUFBSUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUE=
  - ssh-ed25519 AAAA
  - bm90IGEga2V5
- {fields: 'sshKeyName', values: [ops, "ops ", " ops", two words, öps, ""]}
- {fields: 'addons\.name', values: [coredns, vpc-cni, vpc-cni, kube-proxy]}
- {fields: 'addons\.version', values: [v1.19.0-eksbuild.1, v1.10.2-eksbuild.1, v1.9.0, latest]}
- {fields: 'hardwareVersion|minHardwareVersion', values: [vmx-19, "19", vmx-100, vmx-0]}
- {fields: 'Config\.version', values: [4.19.0, "4.19", v4.19.0]}
- {fields: 'version', values: [1.33.1, v1.33.1, v1.33.0, v1.32.4, v1.34.0, v1.33, "1.20", v1.17, v1.33.1-rc.1, 4.19.0, latest, v1.33x]}
- {fields: 'cpuCfsQuotaPeriod', values: [100ms, 1s]}
- fields: (?i)timeout|duration|coolDown|warmup|period|delay\w*|time|interval
  values: [5m, 300s, 10s, 0s, -5m, 500ms, 49h, 169h, "5", soon]
- {fields: 'Delete|Sec|Count|Percentage|Threshold', values: ["1", "0", "10", "101", "-1", "0.5", "1.5", 10s, ten]}
- fields: rolearn|userarn
  values:
  - arn:aws:iam::111122223333:role/user/admin
  - arn:aws:iam::111122223333:role/admin
  - arn:aws:iam::111122223333:user/admin
  - aws:iam::111122223333:role/user/admin
- {fields: 'username', values: [admin, " "]}
- {fields: 'KMSARN', values: ["arn:aws:kms:eu-west-1:111122223333:key/mrk-0123456789abcdef0123456789abcdef", "arn:aws:kms:key"]}
- {fields: 'Volumes?\.type', values: [gp3, gp2, io1, io2]}
- {fields: 'publicIpv4Pool', values: [ipv4pool-ec2-1, pool-1]}
- {fields: 's3Bucket\.name', values: [bucket, 10.0.0.1]}
- {fields: 'noProxy', values: [example.org, .example.org, "*", 10.0.0.0/8, "example.org:80", Example.org, "two words"]}
- {fields: 'Proxy', values: ["http://proxy.example", "http://%zz", ":80"]}
- {fields: 'certificateAuthorities', values: ["https://ca.example", "data:;base64,YQ==", "data:,no!", "data:YQ==", "ftp://ca.example", ca]}
- {fields: 'storageAccountType', values: [Premium_LRS, UltraSSD_LRS, Standard_LRS, Premium_LSR, ""]}
- {fields: 'storageAccountURI', values: ["https://logs.example/"]}
- {fields: 'osType', values: [Linux, Windows, ""]}
- fields: nodePublicIPPrefixID
  values: [/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/g/providers/Microsoft.Network/publicIPPrefixes/p, p]
- fields: providerID|GroupID|ServiceID
  values:
  - /subscriptions/1/resourceGroups/g/providers/Microsoft.Compute/things/a
  - azure:///subscriptions/1/resourceGroups/g/providers/Microsoft.Compute/things/b
  - subscriptions/1/resourceGroups/g/providers/Microsoft.Compute/things/a
  - /subscriptions/1/resourceGroups/g/providers/Microsoft.Compute/things
  - /subscriptions/1/resourceGroups
  - /subscriptions/1
  - /things/a
- {fields: 'Role\.name|roleAssignmentName', values: [11111111-2222-4333-8444-555555555555, 21111111-2222-4333-8444-555555555555, admin]}
- {fields: 'LB\.type', values: [Public, Internal, Internal, internal]}
- {fields: 'LB\.sku', values: [Standard, Basic]}
- {fields: 'identityRef\.kind', values: [AzureClusterIdentity, Secret]}
- {fields: 'service', values: [Microsoft.Storage, Microsoft.Sql, Storage]}
- {fields: 'locations', values: [westus2, "*", West US]}
- {fields: 'privateDNSZoneName', values: [cluster.example, 10.0.0.1, "-a.example", "two words"]}
- fields: privateDNSZone
  values:
  - System
  - none
  - /privateDnsZones/privatelink.westus2.azmk8s.io
  - /privateDnsZones/a.private.b.azmk8s.io
  - /privateDnsZones/a.example
  - a
- {fields: 'keyVaultNetworkAccess', values: [Public, Private]}
- {fields: 'allowedUnsafeSysctls', values: [net.core.somaxconn, kernel.sem, vm.swappiness]}
- {fields: 'PortRange', values: [2000 40000, 1000 40000, 2000 30000, 50000 40000, 2000-40000]}
- fields: (naming|namingStrategy)\.template
  values:
  - "{{ .machine.name }}"
  - "{{ trunc 4 .machine.name | trimSuffix \"h\" }}-vm"
  - "{{ .machine.name }}_vm"
  - "{{ .machine.name | upper }}"
  - "{{ .cluster.name }}"
  - "{{ .machine.name"
  - "VM-{{ .machine.name }}"
- {fields: 'apiVersion', values: [networks.example/v1]}
- {fields: 'secondary\.name', values: [eth1, eth0, eth2]}
- {fields: '\.os', values: [Linux, Windows]}
- {fields: 'cloneMode', values: [linkedClone, fullClone]}
- {fields: 'additionalBlockDevices\.name', values: [data, root]}
- {fields: '\.id|flavorID', values: [11111111-2222-4333-8444-555555555555, 21111111-2222-4333-8444-555555555555]}
- {fields: ".", values: [alpha, beta, "", Not valid!, 1st, a-name-that-is-much-longer-than-the-limits-of-all-the-providers]}
