labels: [infrastructure-tinkerbell-tinkerbell]
kinds: [Tinkerbell]
