{{- if gt (include "slipway.replicas" . | int) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "slipway.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: {{ include "slipway.name" . }}
{{- end }}
