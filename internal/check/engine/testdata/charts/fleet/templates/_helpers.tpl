{{- define "fleet.labels" -}}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "fleet.kubeadm" -}}
preKubeadmCommands:
- swapoff -a
initConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: cloud-provider
      value: external
{{- end }}
