{{- if .Values.prometheus.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "slipway.monitoringMetadata" . | nindent 2 }}
spec:
  selector:
    matchLabels:
      app: {{ include "slipway.name" . }}
  endpoints:
    - {port: metrics, interval: {{ .Values.prometheus.scrapeInterval }}, scrapeTimeout: {{ .Values.prometheus.scrapeTimeout }}}
{{- end }}
