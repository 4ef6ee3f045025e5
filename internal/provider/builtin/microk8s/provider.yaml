labels: [bootstrap-microk8s, control-plane-microk8s]
kinds: [MicroK8s]
