apiVersion: apps/v1
kind: Deployment
metadata: {{- include "slipway.metadata" . | nindent 2 }}
spec:
  # Two executors on one cluster are not safe, even for the length of a rollout.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app: {{ include "slipway.name" . }}
  template:
    metadata:
      labels: {{- include "slipway.labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ .Values.applicationConfig | toYaml | sha256sum }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "slipway.serviceAccount" . }}
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 2000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: executor
          image: "{{ required "set image.repository to where you pushed Slipway's image" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [--config, /config/application_config.yaml]
          env:
            - name: SERVICE_ACCOUNT
              valueFrom: {fieldRef: {fieldPath: spec.serviceAccountName}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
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
          resources: {{ toJson .Values.resources }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - name: user-config
              mountPath: /config/application_config.yaml
              subPath: application_config.yaml
              readOnly: true
            {{- with .Values.additionalVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: user-config
          secret: {secretName: {{ include "slipway.name" . }}}
        {{- with .Values.additionalVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
