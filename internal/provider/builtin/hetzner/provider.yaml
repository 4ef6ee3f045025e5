labels: [infrastructure-hetzner]
kinds: [HCloud, Hetzner]
releases:
- {version: v1.1.8, serves: [v1beta1]}
oldContract: {releases: "<1.2.0"}
