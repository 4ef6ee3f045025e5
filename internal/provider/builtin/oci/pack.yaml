# Only the roles of this provider's pools are known.
version: 1
name: oci
group: infrastructure.cluster.x-k8s.io
kinds:
- {kind: OCIManagedMachinePool, managedPool: {}, evidence: the templates of the provider's v0.24.0 give it an empty dataSecretName}
- {kind: OCIVirtualMachinePool, managedPool: {}, evidence: the templates of the provider's v0.24.0 give it an empty dataSecretName}
