{{- /* A Secret, since the configuration may hold the credentials for the scheduler. */ -}}
apiVersion: v1
kind: Secret
metadata: {{- include "slipway.metadata" . | nindent 2 }}
data:
  {{ include "slipway.configKey" . }}: {{ .Values.applicationConfig | default dict | toYaml | b64enc }}
