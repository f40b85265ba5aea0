{{- /* --reuse-values leaves out the values that the installed release does not have. */ -}}
{{- if (.Values.dashboard).enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "slipway.name" . }}-dashboard
  namespace: {{ .Values.dashboard.namespace | default .Release.Namespace }}
  labels: {{- merge dict (.Values.dashboard.labels | default dict) (include "slipway.labels" . | fromYaml) | toYaml | nindent 4 }}
  annotations: {{ .Values.dashboard.annotations | default dict | toJson }}
data:
  slipway.json: |
    {{- .Files.Get "dashboards/slipway.json" | trim | nindent 4 }}
{{- end }}
