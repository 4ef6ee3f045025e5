labels: [infrastructure-docker]
kinds: [Docker, Dev]
releases:
- {version: v1.14.2, serves: [v1beta1, v1beta2]}
- {version: v1.5.8, serves: [v1alpha4, v1beta1]}
- {version: v1.4.9, serves: [v1alpha3, v1alpha4, v1beta1]}
oldContract: {releases: "<1.11.0", leftIn: v1.11.0}
crds:
  module: sigs.k8s.io/cluster-api/test
  version: v1.14.2
  sum: h1:nZ/Ql57cR7Huwqd7o3X+2AFSg5kcAmSTUZovLwzIhIs=
  # Its mutating webhooks add no field and drop no null, so they are left out, and what the schema refuses stays an error.
  paths: [infrastructure/docker/config/crd/bases]
  contracts: {v1beta1: v1beta1, v1beta2: v1beta2}
# By the CRDs on Cluster API's main branch at ae7ff047db, before any release of v1.15.
replaced: {kinds: Docker, by: Dev, inMinor: 15}
