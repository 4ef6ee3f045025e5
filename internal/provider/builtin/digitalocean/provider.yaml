labels: [infrastructure-digitalocean]
kinds: [DOCluster, DOMachine]
