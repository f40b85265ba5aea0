{{- define "slipway.name" -}}
{{ .Values.nameOverride | default "slipway" | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "slipway.serviceAccount" -}}
{{ .Values.customServiceAccount | default (include "slipway.name" .) }}
{{- end }}

{{/* `app` is the selector, as in the stock chart: a Deployment's selector cannot change in an upgrade. */}}
{{- define "slipway.labels" -}}
{{- $own := dict "app" (include "slipway.name" .) "release" .Release.Name }}
{{- $_ := set $own "chart" (printf "slipway-%s" .Chart.Version | replace "+" "_") }}
{{- $_ := set $own "app.kubernetes.io/name" "slipway" }}
{{- merge $own (.Values.additionalLabels | default dict) | toYaml }}
{{- end }}

{{- define "slipway.metadata" -}}
name: {{ include "slipway.name" . }}
namespace: {{ .Release.Namespace }}
labels: {{- include "slipway.labels" . | nindent 2 }}
{{- end }}

{{- define "slipway.monitoringMetadata" -}}
name: {{ include "slipway.name" . }}
namespace: {{ .Release.Namespace }}
labels: {{- merge dict (.Values.prometheus.labels | default dict) (include "slipway.labels" . | fromYaml) | toYaml | nindent 2 }}
{{- end }}

{{- define "slipway.subjects" -}}
subjects:
  - {kind: ServiceAccount, name: {{ include "slipway.serviceAccount" . }}, namespace: {{ .Release.Namespace | quote }}}
{{- end }}

{{/*
A setting as the executor will read it: keys match in any case, and a variable in `env` wins.
Takes the root and a dotted path. Gives nothing for a setting that is unset, empty or false.
*/}}
{{- define "slipway.setting" -}}
{{- $root := first . }}
{{- $value := $root.Values.applicationConfig }}
{{- range $wanted := last . | lower | splitList "." }}
  {{- $section := kindIs "map" $value | ternary $value dict }}
  {{- $value = "" }}
  {{- range $key, $inner := $section }}
    {{- if eq (lower $key) $wanted }}{{ $value = $inner }}{{ end }}
  {{- end }}
{{- end }}
{{- $variable := last . | upper | replace "." "_" | printf "ARMADA_%s" }}
{{- range $root.Values.env }}
  {{- if and (eq .name $variable) .value }}{{ $value = .value }}{{ end }}
{{- end }}
{{- if and $value (not (has (toString $value | lower) (list "false" "f" "0"))) }}{{ $value }}{{ end }}
{{- end }}
