labels: [infrastructure-maas]
kinds: [Maas]
