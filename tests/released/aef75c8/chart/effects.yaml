- values:
    image: {"repository": "registry.example/slipway"}
  renders:
    - 'ClusterRole.metadata.name = "slipway"'
    - 'ClusterRoleBinding.metadata.name = "slipway"'
    - 'Deployment.metadata.name = "slipway"'
    - 'Deployment.metadata.namespace = "armada"'
    - 'Deployment.spec.selector.matchLabels.app = "slipway"'
    - 'Deployment.spec.template.spec.containers[].args[] = "--config"'
    - 'Deployment.spec.template.spec.containers[].args[] = "/config/application_config.yaml"'
    - 'Deployment.spec.template.spec.containers[].env[].name = "POD_NAMESPACE"'
    - 'Deployment.spec.template.spec.containers[].env[].name = "SERVICE_ACCOUNT"'
    - 'Deployment.spec.template.spec.containers[].env[].valueFrom.fieldRef.fieldPath = "metadata.namespace"'
    - 'Deployment.spec.template.spec.containers[].env[].valueFrom.fieldRef.fieldPath = "spec.serviceAccountName"'
    - 'Deployment.spec.template.spec.containers[].livenessProbe.httpGet.path = "/health"'
    - 'Deployment.spec.template.spec.containers[].livenessProbe.httpGet.port = "rest"'
    - 'Deployment.spec.template.spec.containers[].ports[].containerPort = 8080'
    - 'Deployment.spec.template.spec.containers[].ports[].containerPort = 9001'
    - 'Deployment.spec.template.spec.containers[].ports[].name = "metrics"'
    - 'Deployment.spec.template.spec.containers[].ports[].name = "rest"'
    - 'Deployment.spec.template.spec.containers[].readinessProbe.httpGet.path = "/health"'
    - 'Deployment.spec.template.spec.containers[].readinessProbe.httpGet.port = "rest"'
    - 'Deployment.spec.template.spec.containers[].startupProbe.httpGet.path = "/health"'
    - 'Deployment.spec.template.spec.containers[].startupProbe.httpGet.port = "rest"'
    - 'Deployment.spec.template.spec.containers[].volumeMounts[].mountPath = "/config/application_config.yaml"'
    - 'Deployment.spec.template.spec.serviceAccountName = "slipway"'
    - 'PriorityClass.metadata.name = "armada-default"'
    - 'PriorityClass.metadata.name = "armada-preemptible"'
    - 'PriorityClass.value = 1000'
    - 'PriorityClass.value = 900'
    - 'Secret.metadata.name = "slipway"'
    - 'Secret.metadata.namespace = "armada"'
    - 'Service.metadata.name = "slipway"'
    - 'Service.metadata.namespace = "armada"'
    - 'Service.spec.ports[].name = "metrics"'
    - 'Service.spec.ports[].name = "rest"'
    - 'Service.spec.ports[].port = 8080'
    - 'Service.spec.ports[].port = 9001'
    - 'Service.spec.ports[].targetPort = "metrics"'
    - 'Service.spec.ports[].targetPort = "rest"'
    - 'Service.spec.selector.app = "slipway"'
    - 'ServiceAccount.metadata.name = "slipway"'
    - 'ServiceAccount.metadata.namespace = "armada"'
  omits:
    - 'PrometheusRule.kind = "PrometheusRule"'
    - 'ServiceMonitor.kind = "ServiceMonitor"'
- values:
    image: {"repository": "registry.example/other", "tag": "v2", "pullPolicy": "Always"}
    global: {"a": "b"}
    imagePullSecrets: [{"name": "pull"}]
    additionalLabels: {"team": "batch"}
    podAnnotations: {"note": "kept"}
    env: [{"name": "LOG_LEVEL", "value": "debug"}]
    resources: {"requests": {"cpu": "2", "memory": "3Gi"}, "limits": {"cpu": "4", "memory": "5Gi"}}
    additionalVolumes: [{"name": "certs", "secret": {"secretName": "certs"}}]
    additionalVolumeMounts: [{"name": "certs", "mountPath": "/certs"}]
    nodeSelector: {"role": "system"}
    tolerations: [{"key": "system", "operator": "Exists"}]
    affinity: {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "rack"}]}}
    priorityClassName: "critical"
    hostNetwork: true
    terminationGracePeriodSeconds: 20
    serviceAccount: {"automountServiceAccountToken": true}
    additionalClusterRoleBindings: [{"nameSuffix": "more", "clusterRoleName": "view"}]
    priorityClasses: [{"name": "big", "value": 5000, "description": "Big jobs.", "globalDefault": true, "preemptionPolicy": "Never"}, {"name": "small", "value": 1, "preemptionPolicy": "PreemptLowerPriority"}]
  renders:
    - 'ClusterRole.metadata.labels.team = "batch"'
    - 'ClusterRoleBinding.metadata.labels.team = "batch"'
    - 'ClusterRoleBinding.metadata.name = "slipway-more"'
    - 'ClusterRoleBinding.roleRef.name = "view"'
    - 'Deployment.metadata.labels.team = "batch"'
    - 'Deployment.spec.template.metadata.annotations.note = "kept"'
    - 'Deployment.spec.template.metadata.labels.team = "batch"'
    - 'Deployment.spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[].topologyKey = "rack"'
    - 'Deployment.spec.template.spec.containers[].env[].name = "LOG_LEVEL"'
    - 'Deployment.spec.template.spec.containers[].env[].value = "debug"'
    - 'Deployment.spec.template.spec.containers[].image = "registry.example/other:v2"'
    - 'Deployment.spec.template.spec.containers[].imagePullPolicy = "Always"'
    - 'Deployment.spec.template.spec.containers[].resources.limits.cpu = "4"'
    - 'Deployment.spec.template.spec.containers[].resources.limits.memory = "5Gi"'
    - 'Deployment.spec.template.spec.containers[].resources.requests.cpu = "2"'
    - 'Deployment.spec.template.spec.containers[].resources.requests.memory = "3Gi"'
    - 'Deployment.spec.template.spec.containers[].volumeMounts[].mountPath = "/certs"'
    - 'Deployment.spec.template.spec.containers[].volumeMounts[].name = "certs"'
    - 'Deployment.spec.template.spec.dnsPolicy = "ClusterFirstWithHostNet"'
    - 'Deployment.spec.template.spec.hostNetwork = true'
    - 'Deployment.spec.template.spec.imagePullSecrets[].name = "pull"'
    - 'Deployment.spec.template.spec.nodeSelector.role = "system"'
    - 'Deployment.spec.template.spec.priorityClassName = "critical"'
    - 'Deployment.spec.template.spec.terminationGracePeriodSeconds = 20'
    - 'Deployment.spec.template.spec.tolerations[].key = "system"'
    - 'Deployment.spec.template.spec.tolerations[].operator = "Exists"'
    - 'Deployment.spec.template.spec.volumes[].name = "certs"'
    - 'Deployment.spec.template.spec.volumes[].secret.secretName = "certs"'
    - 'PriorityClass.description = "Big jobs."'
    - 'PriorityClass.globalDefault = true'
    - 'PriorityClass.metadata.labels.team = "batch"'
    - 'PriorityClass.metadata.name = "big"'
    - 'PriorityClass.metadata.name = "small"'
    - 'PriorityClass.preemptionPolicy = "Never"'
    - 'PriorityClass.preemptionPolicy = "PreemptLowerPriority"'
    - 'PriorityClass.value = 1'
    - 'PriorityClass.value = 5000'
    - 'Secret.metadata.labels.team = "batch"'
    - 'Service.metadata.labels.team = "batch"'
    - 'ServiceAccount.automountServiceAccountToken = true'
    - 'ServiceAccount.metadata.labels.team = "batch"'
  omits:
    - 'PriorityClass.metadata.name = "armada-default"'
    - 'PriorityClass.metadata.name = "armada-preemptible"'
- values:
    image: {"repository": "registry.example/slipway", "tag": 2, "pullPolicy": "Never"}
    nameOverride: "armada-executor"
  renders:
    - 'ClusterRole.metadata.labels.app = "armada-executor"'
    - 'ClusterRole.metadata.name = "armada-executor"'
    - 'ClusterRoleBinding.metadata.labels.app = "armada-executor"'
    - 'ClusterRoleBinding.metadata.name = "armada-executor"'
    - 'ClusterRoleBinding.roleRef.name = "armada-executor"'
    - 'ClusterRoleBinding.subjects[].name = "armada-executor"'
    - 'Deployment.metadata.labels.app = "armada-executor"'
    - 'Deployment.metadata.name = "armada-executor"'
    - 'Deployment.spec.selector.matchLabels.app = "armada-executor"'
    - 'Deployment.spec.template.metadata.labels.app = "armada-executor"'
    - 'Deployment.spec.template.spec.containers[].image = "registry.example/slipway:2"'
    - 'Deployment.spec.template.spec.containers[].imagePullPolicy = "Never"'
    - 'Deployment.spec.template.spec.serviceAccountName = "armada-executor"'
    - 'Deployment.spec.template.spec.volumes[].secret.secretName = "armada-executor"'
    - 'PriorityClass.metadata.labels.app = "armada-executor"'
    - 'Secret.metadata.labels.app = "armada-executor"'
    - 'Secret.metadata.name = "armada-executor"'
    - 'Service.metadata.labels.app = "armada-executor"'
    - 'Service.metadata.name = "armada-executor"'
    - 'Service.spec.selector.app = "armada-executor"'
    - 'ServiceAccount.metadata.labels.app = "armada-executor"'
    - 'ServiceAccount.metadata.name = "armada-executor"'
- values:
    image: {"repository": "registry.example/slipway"}
    customServiceAccount: "mine"
    healthcheck: {"enabled": false}
  renders:
    - 'ClusterRoleBinding.subjects[].name = "mine"'
    - 'Deployment.spec.template.spec.serviceAccountName = "mine"'
  omits:
    - 'Deployment.spec.template.spec.containers[].livenessProbe.httpGet.path = "/health"'
    - 'Deployment.spec.template.spec.containers[].readinessProbe.httpGet.path = "/health"'
    - 'Deployment.spec.template.spec.containers[].startupProbe.httpGet.path = "/health"'
    - 'ServiceAccount.kind = "ServiceAccount"'
- values:
    image: {"repository": "registry.example/slipway"}
    applicationConfig: {"httpPort": 8000, "metric": {"port": 9002, "exposeQueueUsageMetrics": true, "customUsageMetrics": [{"namespace": "gpu"}]}, "kubernetes": {"impersonateUsers": true}, "executorApiConnection": {"kubernetesNativeAuth": {"enabled": true}}}
  renders:
    - 'ClusterRole.rules[].apiGroups[] = "authentication.k8s.io"'
    - 'ClusterRole.rules[].apiGroups[] = "discovery.k8s.io"'
    - 'ClusterRole.rules[].resources[] = "endpointslices"'
    - 'ClusterRole.rules[].resources[] = "groups"'
    - 'ClusterRole.rules[].resources[] = "nodes/proxy"'
    - 'ClusterRole.rules[].resources[] = "tokenreviews"'
    - 'ClusterRole.rules[].resources[] = "users"'
    - 'ClusterRole.rules[].verbs[] = "impersonate"'
    - 'Deployment.spec.template.spec.containers[].ports[].containerPort = 8000'
    - 'Deployment.spec.template.spec.containers[].ports[].containerPort = 9002'
    - 'Role.apiVersion = "rbac.authorization.k8s.io/v1"'
    - 'Role.kind = "Role"'
    - 'Role.metadata.labels.app = "slipway"'
    - 'Role.metadata.labels.app.kubernetes.io/name = "slipway"'
    - 'Role.metadata.labels.release = "slipway"'
    - 'Role.metadata.name = "slipway"'
    - 'Role.metadata.namespace = "armada"'
    - 'Role.rules[].apiGroups[] = ""'
    - 'Role.rules[].resourceNames[] = "slipway"'
    - 'Role.rules[].resources[] = "serviceaccounts/token"'
    - 'Role.rules[].verbs[] = "create"'
    - 'RoleBinding.apiVersion = "rbac.authorization.k8s.io/v1"'
    - 'RoleBinding.kind = "RoleBinding"'
    - 'RoleBinding.metadata.labels.app = "slipway"'
    - 'RoleBinding.metadata.labels.app.kubernetes.io/name = "slipway"'
    - 'RoleBinding.metadata.labels.release = "slipway"'
    - 'RoleBinding.metadata.name = "slipway"'
    - 'RoleBinding.metadata.namespace = "armada"'
    - 'RoleBinding.roleRef.apiGroup = "rbac.authorization.k8s.io"'
    - 'RoleBinding.roleRef.kind = "Role"'
    - 'RoleBinding.roleRef.name = "slipway"'
    - 'RoleBinding.subjects[].kind = "ServiceAccount"'
    - 'RoleBinding.subjects[].name = "slipway"'
    - 'RoleBinding.subjects[].namespace = "armada"'
    - 'Service.spec.ports[].port = 8000'
- values:
    image: {"repository": "registry.example/slipway"}
    prometheus: {"enabled": true, "labels": {"picked": "here"}, "scrapeInterval": "30s", "scrapeTimeout": "20s"}
  renders:
    - 'PrometheusRule.apiVersion = "monitoring.coreos.com/v1"'
    - 'PrometheusRule.kind = "PrometheusRule"'
    - 'PrometheusRule.metadata.labels.app = "slipway"'
    - 'PrometheusRule.metadata.labels.app.kubernetes.io/name = "slipway"'
    - 'PrometheusRule.metadata.labels.picked = "here"'
    - 'PrometheusRule.metadata.labels.release = "slipway"'
    - 'PrometheusRule.metadata.name = "slipway"'
    - 'PrometheusRule.metadata.namespace = "armada"'
    - 'PrometheusRule.spec.groups[].interval = "30s"'
    - 'PrometheusRule.spec.groups[].name = "armada-executor-metrics"'
    - 'PrometheusRule.spec.groups[].name = "slipway"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayBreakerOpen"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayDown"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayEtcdUnhealthy"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayEventsStuck"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayNodeQuarantined"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwaySchedulerUnreachable"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayNoLeader"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwaySeveralLeaders"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayStateUnusable"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayLeaseRequestNearLimit"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayNodesOmitted"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayWatchStale"'
    - 'PrometheusRule.spec.groups[].rules[].record = "armada:executor:log:rate"'
    - 'PrometheusRule.spec.groups[].rules[].record = "armada:executor:rest:request:histogram95"'
    - 'ServiceMonitor.apiVersion = "monitoring.coreos.com/v1"'
    - 'ServiceMonitor.kind = "ServiceMonitor"'
    - 'ServiceMonitor.metadata.labels.app = "slipway"'
    - 'ServiceMonitor.metadata.labels.app.kubernetes.io/name = "slipway"'
    - 'ServiceMonitor.metadata.labels.picked = "here"'
    - 'ServiceMonitor.metadata.labels.release = "slipway"'
    - 'ServiceMonitor.metadata.name = "slipway"'
    - 'ServiceMonitor.metadata.namespace = "armada"'
    - 'ServiceMonitor.spec.endpoints[].interval = "30s"'
    - 'ServiceMonitor.spec.endpoints[].port = "metrics"'
    - 'ServiceMonitor.spec.endpoints[].scrapeTimeout = "20s"'
    - 'ServiceMonitor.spec.selector.matchLabels.app = "slipway"'
- values:
    image: {"repository": "registry.example/slipway"}
    prometheus: {"enabled": true, "alerts": false, "labels": {"picked": "here"}, "scrapeInterval": "30s", "scrapeTimeout": "20s"}
  omits:
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayBreakerOpen"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayDown"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayEtcdUnhealthy"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayEventsStuck"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayNodeQuarantined"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwaySchedulerUnreachable"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayNoLeader"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwaySeveralLeaders"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayStateUnusable"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayLeaseRequestNearLimit"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayNodesOmitted"'
    - 'PrometheusRule.spec.groups[].rules[].alert = "SlipwayWatchStale"'
- values:
    image: {"repository": "registry.example/slipway"}
    replicas: 3
  renders:
    - 'ClusterRole.rules[].resources[] = "nodes/status"'
    - 'Deployment.spec.replicas = 3'
    - 'Deployment.spec.strategy.type = "RollingUpdate"'
    - 'Deployment.spec.template.metadata.annotations.slipway/lease = "armada/slipway"'
    - 'Deployment.spec.template.spec.containers[].name = "executor"'
    - 'PodDisruptionBudget.metadata.name = "slipway"'
    - 'Role.metadata.name = "slipway-lease"'
    - 'Role.metadata.name = "slipway-state"'
    - 'Role.rules[].resourceNames[] = "slipway"'
    - 'Role.rules[].resourceNames[] = "slipway-state"'
  omits:
    - 'ConfigMap.metadata.labels.grafana_dashboard = "1"'
- values:
    image: {"repository": "registry.example/slipway"}
    applicationConfig: {"slipway": {"leaderElection": {"enabled": false}, "state": {"configMap": ""}, "quarantine": {"nodeCondition": false}}}
  renders:
    - 'Deployment.spec.replicas = 1'
    - 'Deployment.spec.strategy.type = "Recreate"'
  omits:
    - 'ClusterRole.rules[].resources[] = "nodes/status"'
    - 'PodDisruptionBudget.metadata.name = "slipway"'
    - 'Role.metadata.name = "slipway-lease"'
    - 'Role.metadata.name = "slipway-state"'
- values:
    image: {"repository": "registry.example/slipway"}
    dashboard: {"enabled": true, "namespace": "grafana", "labels": {"picked": "here"}, "annotations": {"folder": "Batch"}}
  renders:
    - 'ConfigMap.metadata.annotations.folder = "Batch"'
    - 'ConfigMap.metadata.labels.grafana_dashboard = "1"'
    - 'ConfigMap.metadata.labels.picked = "here"'
    - 'ConfigMap.metadata.namespace = "grafana"'
