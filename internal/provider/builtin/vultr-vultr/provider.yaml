labels: [infrastructure-vultr-vultr]
kinds: [Vultr]
