labels: [infrastructure-kubevirt]
kinds: [Kubevirt]
oldContract: {releases: "<0.11.0", leftIn: v0.11.0}
