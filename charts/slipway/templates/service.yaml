apiVersion: v1
kind: Service
metadata: {{- include "slipway.metadata" . | nindent 2 }}
spec:
  selector:
    app: {{ include "slipway.name" . }}
  # An executor that is not ready still has a status and metrics, which say why.
  publishNotReadyAddresses: true
  ports:
    - {name: metrics, port: 9001, targetPort: metrics}
    - {name: rest, port: {{ include "slipway.setting" (list . "httpPort") | default 8080 }}, targetPort: rest}
