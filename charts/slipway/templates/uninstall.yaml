{{- /*
Before an uninstall, this stops the executors and takes their finalizer off the jobs' pods.

It is rendered only where helm talks to the cluster, which the lookup of a role that every cluster has shows. Whoever
applies the output of `helm template` would run the hook at once, and so stop the executors.
*/ -}}
{{- if lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "cluster-admin" }}
{{- $name := printf "%s-release" (include "slipway.name" . | trunc 55 | trimSuffix "-") }}
{{- /* Another `app`, so that the Deployment, the Service and the disruption budget do not select its pod. */}}
{{- $labels := set (include "slipway.labels" . | fromYaml) "app" $name }}
{{- $metadata := dict "name" $name "namespace" .Release.Namespace "labels" $labels }}
{{- $hook := dict "helm.sh/hook" "pre-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $permission := merge (dict "annotations" (merge (dict "helm.sh/hook-weight" "-1") $hook)) $metadata }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{ toJson $permission }}
rules:
  - {apiGroups: [apps], resources: [deployments/scale], resourceNames: [{{ include "slipway.name" . | quote }}], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{ toJson $permission }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
{{ include "slipway.subjects" . }}
---
apiVersion: batch/v1
kind: Job
metadata: {{ merge (dict "annotations" $hook) $metadata | toJson }}
spec:
  backoffLimit: 0
  # Within helm's five minutes. A pod that could not start must not stop the executors long after helm gave up.
  activeDeadlineSeconds: 270
  # One that failed stays for a day, with its log.
  ttlSecondsAfterFinished: 86400
  template:
    metadata:
      labels: {{ toJson $labels }}
      annotations: {{ .Values.podAnnotations | default dict | toJson }}
    spec:
      restartPolicy: Never
      {{- include "slipway.pod" . | nindent 6 }}
      {{- /* A rule that keeps the executors apart could leave no node for this pod. */}}
      affinity: {{ pick (.Values.affinity | default dict) "nodeAffinity" | toJson }}
      containers:
        - name: release
          args: [release, --config, /config/application_config.yaml, --stop-deployment, {{ include "slipway.name" . | quote }}]
          {{- include "slipway.container" . | nindent 10 }}
{{- end }}
