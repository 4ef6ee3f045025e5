labels: [infrastructure-ionoscloud-ionoscloud]
kinds: [IonosCloud]
