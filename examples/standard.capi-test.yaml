# `capi-ls test examples --coverage` runs these.
version: 1
class: standard
tests:
- name: workers are of medium size by default
  expect:
  - kind: ToyMachineTemplate
    workerClass: worker
    that: object.spec.template.spec.size == 'medium'
- name: the audit log is kept for as long as asked
  variables: {workerSize: large, audit: {days: 7}}
  expect:
  - kind: KubeadmControlPlane
    that: "{'name': 'audit-log-maxage', 'value': '7'} in object.spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs"
- name: only the four regions will do
  variables: {region: moon}
  refused: region
