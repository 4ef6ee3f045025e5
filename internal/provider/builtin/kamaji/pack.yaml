# The provider has no webhooks. Kamaji's own judge the TenantControlPlane that it makes, which is not covered here.
version: 1
readAt: v0.20.0
group: controlplane.cluster.x-k8s.io
kinds:
- {kind: KamajiControlPlane, evidence: no webhook gets it}
- {kind: KamajiControlPlaneTemplate, editable: true, evidence: no webhook gets it}
