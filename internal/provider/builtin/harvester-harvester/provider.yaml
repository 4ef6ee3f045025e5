labels: [infrastructure-harvester-harvester]
kinds: [Harvester]
