{{- $machine := printf "%s-%s" .Release.Name (sha256sum .Values.controlPlane.size | trunc 6) }}
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.controlPlane.replicas }}
  version: {{ .Values.global.version }}
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ToyMachineTemplate
        name: {{ $machine }}
  kubeadmConfigSpec: {{-
    include "fleet.kubeadm" . | fromYaml | merge (deepCopy .Values.controlPlane.kubeadm) | toYaml | nindent 4
  }}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyMachineTemplate
metadata:
  name: {{ $machine }}
spec:
  template:
    spec:
      size: {{ .Values.controlPlane.size }}
