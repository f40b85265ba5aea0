{{/* What the executors' pods share with that of the uninstall hook, which acts with their identity and settings. */}}
{{- define "slipway.pod" -}}
serviceAccountName: {{ include "slipway.serviceAccount" . }}
terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
{{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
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
volumes:
  - name: user-config
    secret: {secretName: {{ include "slipway.name" . }}}
  {{- with .Values.additionalVolumes }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{- define "slipway.container" -}}
{{- $tag := .Values.image.tag | default .Chart.AppVersion | toString }}
{{- if regexMatch `^0\.1\.0(@|$)` $tag }}
{{- fail (printf "image.tag is 0.1.0, which is too old for this chart: push the image of %s, and set image.tag to it" .Chart.AppVersion) }}
{{- end -}}
image: "{{ required "set image.repository to where you pushed Slipway's image" .Values.image.repository }}:{{ $tag }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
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
  {{- toYaml . | nindent 2 }}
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
    subPath: {{ include "slipway.configKey" . }}
    readOnly: true
  {{- with .Values.additionalVolumeMounts }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
