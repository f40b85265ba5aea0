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
      serviceAccountName: {{ include "slipway.serviceAccount" . }}
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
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
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            {{- if not (contains `"XDG_RUNTIME_DIR"` (toJson .Values.env)) }}
            # For the socket of `slipway report`. An emptyDir would make a drain of the node ask for a flag.
            - {name: XDG_RUNTIME_DIR, value: /dev/shm}
            {{- end }}
            {{- range $key, $value := include "slipway.defaults" . | fromYaml }}
            {{- if not (include "slipway.given" (list $ $key)) }}
            - {name: {{ include "slipway.variable" $key }}, value: {{ quote $value }}}
            {{- end }}
            {{- end }}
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
