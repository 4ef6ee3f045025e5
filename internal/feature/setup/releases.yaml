# For each provider, newest first, the last release to serve each set of API versions. The versions are those of the CRD of its
# cluster kind, or of its main kind, at that tag of its repository. A provider that is not listed is chosen when it is fetched.
aws:
- {version: v2.11.1, serves: [v1beta2]}
- {version: v2.3.5, serves: [v1beta1, v1beta2]}
- {version: v1.5.5, serves: [v1alpha3, v1alpha4, v1beta1]}
azure:
- {version: v1.26.0, serves: [v1beta1]}
- {version: v1.8.7, serves: [v1alpha3, v1alpha4, v1beta1]}
bootstrap-talos:
- {version: v0.6.12, serves: [v1alpha2, v1alpha3]}
cluster-api:
- {version: v1.5.8, serves: [v1alpha4, v1beta1]}
- {version: v1.4.9, serves: [v1alpha3, v1alpha4, v1beta1]}
control-plane-talos:
- {version: v0.5.12, serves: [v1alpha3]}
docker:
- {version: v1.14.0, serves: [v1beta1, v1beta2]}
- {version: v1.5.8, serves: [v1alpha4, v1beta1]}
- {version: v1.4.9, serves: [v1alpha3, v1alpha4, v1beta1]}
gcp:
- {version: v1.12.0, serves: [v1beta1]}
- {version: v1.5.0, serves: [v1alpha3, v1alpha4, v1beta1]}
hetzner:
- {version: v1.1.8, serves: [v1beta1]}
linode-linode:
- {version: v0.10.10, serves: [v1alpha2]}
- {version: v0.7.1, serves: [v1alpha1, v1alpha2]}
metal3:
- {version: v1.13.2, serves: [v1beta1, v1beta2]}
- {version: v1.5.3, serves: [v1alpha5, v1beta1]}
- {version: v0.5.5, serves: [v1alpha4, v1alpha5]}
nutanix:
- {version: v1.10.3, serves: [v1beta1]}
- {version: v1.3.5, serves: [v1alpha4, v1beta1]}
openstack:
- {version: v0.14.7, serves: [v1beta1]}
- {version: v0.11.8, serves: [v1alpha7, v1beta1]}
- {version: v0.10.8, serves: [v1alpha6, v1alpha7, v1beta1]}
- {version: v0.9.2, serves: [v1alpha5, v1alpha6, v1alpha7]}
- {version: v0.7.3, serves: [v1alpha3, v1alpha4, v1alpha5, v1alpha6]}
proxmox:
- {version: v0.9.0, serves: [v1alpha1, v1alpha2]}
rke2:
- {version: v0.25.0, serves: [v1beta1, v1beta2]}
- {version: v0.21.1, serves: [v1alpha1, v1beta1]}
vsphere:
- {version: v1.16.1, serves: [v1beta1, v1beta2]}
- {version: v1.8.10, serves: [v1alpha3, v1alpha4, v1beta1]}
