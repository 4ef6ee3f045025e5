labels: [infrastructure-scaleway]
kinds: [Scaleway]
