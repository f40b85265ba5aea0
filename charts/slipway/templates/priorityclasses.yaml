{{- range .Values.priorityClasses }}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ .name }}
  labels: {{- include "slipway.labels" $ | nindent 4 }}
{{ omit . "name" | toYaml }}
{{- end }}
