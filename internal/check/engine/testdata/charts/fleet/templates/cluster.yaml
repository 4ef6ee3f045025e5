apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "fleet.labels" . | nindent 4 }}
spec:
  clusterNetwork: {{- toYaml .Values.network | nindent 4 }}
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: ToyCluster
    name: {{ .Release.Name }}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: {{ .Release.Name | quote }}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyCluster
metadata:
  name: {{ .Release.Name }}
spec:
  region: {{ .Values.region }}
