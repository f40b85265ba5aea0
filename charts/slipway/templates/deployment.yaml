{{- $replicas := include "slipway.replicas" . | int }}
{{- $elects := include "slipway.setting" (list . "slipway.leaderElection.enabled") }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "slipway.metadata" . | nindent 2 }}
spec:
  replicas: {{ $replicas }}
  strategy:
    {{- if or (not $elects) (and .Values.hostNetwork (le $replicas 1)) }}
    type: Recreate
    {{- else }}
    type: RollingUpdate
    # On the host's network a further pod would need a further node.
    rollingUpdate: {{ .Values.hostNetwork | ternary "{maxSurge: 0, maxUnavailable: 1}" "{maxSurge: 1, maxUnavailable: 0}" }}
    {{- end }}
  selector:
    matchLabels:
      app: {{ include "slipway.name" . }}
  template:
    metadata:
      labels: {{- include "slipway.labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ .Values.applicationConfig | toYaml | sha256sum }}
        {{- if $elects }}
        slipway/lease: {{ include "slipway.leaseNamespace" . }}/{{ include "slipway.setting" (list . "slipway.leaderElection.name") }}
        {{- end }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "slipway.pod" . | nindent 6 }}
      {{- with .Values.affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      # Not binding, so that a cluster with one node for it still works.
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: {{ include "slipway.name" . }}}}
          {{- if semverCompare ">=1.27-0" .Capabilities.KubeVersion.Version }}
          matchLabelKeys: [pod-template-hash]
          {{- end }}
      containers:
        - name: executor
          # With the flag, an executor that would not elect exits. So does an image that is too old to know it.
          args: [--config, /config/application_config.yaml{{ if $elects }}, --require-election{{ end }}]
          {{- include "slipway.container" . | nindent 10 }}
          ports:
            - name: rest
              containerPort: {{ include "slipway.setting" (list . "httpPort") | default 8080 }}
            - name: metrics
              containerPort: {{ include "slipway.setting" (list . "metric.port") | default 9001 }}
          {{- if .Values.healthcheck.enabled }}
          # Half an hour for the first listing, so that a start during an outage does not loop.
          startupProbe:
            httpGet: {path: /health, port: rest}
            periodSeconds: 2
            timeoutSeconds: 12
            failureThreshold: 900
          readinessProbe:
            httpGet: {path: /health, port: rest}
            timeoutSeconds: 12
          livenessProbe:
            httpGet: {path: /health, port: rest}
            periodSeconds: 20
            timeoutSeconds: 12
            failureThreshold: 3
          {{- end }}
