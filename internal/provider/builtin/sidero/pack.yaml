# Only the names of this provider's kinds are known. Each is one character away from one of Metal3's.
version: 1
group: infrastructure.cluster.x-k8s.io
kinds:
- {kind: MetalCluster, evidence: a CRD of Sidero Metal}
- {kind: MetalMachine, evidence: a CRD of Sidero Metal}
- {kind: MetalMachineTemplate, evidence: a CRD of Sidero Metal}
