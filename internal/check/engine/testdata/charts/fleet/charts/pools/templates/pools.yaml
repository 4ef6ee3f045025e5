{{- range .Values.pools }}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ToyMachineTemplate
metadata:
  name: {{ $.Release.Name }}-{{ .name }}
spec:
  template:
    spec:
      image: toy-{{ $.Values.global.version }}
      {{- toYaml .machine | nindent 6 }}
{{- end }}
