labels: [bootstrap-canonical-kubernetes, control-plane-canonical-kubernetes]
kinds: [CK8s]
