labels: [infrastructure-cloudstack]
kinds: [CloudStack]
