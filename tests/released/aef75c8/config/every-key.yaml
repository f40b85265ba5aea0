httpPort: 8081
profiling: {port: 6060}
application:
  clusterId: east
  pool: gpu
  reservedNodePoolSuffix: -kept
  submitConcurrencyLimit: 11
  updateConcurrencyLimit: 12
  deleteConcurrencyLimit: 13
  jobLeaseRequestTimeout: 31s
  maxLeasedJobs: 101
  errorCategories:
    enabled: true
    defaultCategory: other
    defaultSubcategory: unsorted
    categories:
      - name: transient
        action: Delete
        rules:
          - {containerName: main, onExitCodes: {operator: In, values: [7]}, subcategory: network, hint: Try again.}
          - {onTerminationMessage: {pattern: timeout}}
          - {onPodError: {pattern: sandbox}}
          - {onPodEvents: {regexp: mount, reason: FailedMount, type: Warning}}
      - name: limits
        action: Retain
        rules:
          - {onConditions: [OOMKilled, Evicted, DeadlineExceeded]}
          - {onExitCodes: {operator: NotIn, values: [1]}}
  debugEvents:
    enabled: true
    minAppContainerRuntimeForFailureDebug: 2m
    pod: {maxEvents: 3}
    node: {maxEvents: 4, labels: [rack], annotations: [owner]}
executorApiConnection:
  armadaUrl: scheduler.example:443
  forceNoTls: true
  grpcKeepAliveTime: 21s
  grpcKeepAliveTimeout: 22s
  basicAuth: {username: basic, password: example}
  kubernetesNativeAuth: {enabled: true, expiry: 600}
  openIdClientCredentialsAuth: {providerUrl: "https://a.example", clientId: a, clientSecret: example, scopes: [a]}
  openIdPasswordAuth: {providerUrl: "https://b.example", clientId: b, scopes: [b], username: user, password: example}
  openIdKubernetesAuth: {providerUrl: "https://c.example", clientId: c, scopes: [c]}
  openIdAuth: {providerUrl: "https://d.example", clientId: d, localPort: 8000, scopes: [d]}
  openIdDeviceAuth: {providerUrl: "https://e.example", clientId: e, scopes: [e]}
  execAuth: {cmd: print-token, args: [fresh], env: [{name: REALM, value: example}], interactive: true}
  cacheRefreshToken: true
  armadaRestUrl: rest.example:443
  executorClusters: [east]
client: {maxMessageSizeBytes: 1048576}
grpc: {time: 23s, timeout: 24s, permitWithoutStream: true}
kubernetes:
  impersonateUsers: true
  QPS: 50.5
  burst: 60
  nodeIdLabel: example.com/id
  nodeTypeLabel: example.com/type
  nodePoolLabel: example.com/pool
  trackedNodeLabels: [example.com/id, rack]
  avoidNodeLabelsOnRetry: [rack]
  toleratedTaints: [example.com/gpu]
  minimumPodAge: 4m
  failedPodExpiry: 1h30m
  maxTerminatedPods: 500
  stuckTerminatingPodExpiry: 41s
  podKillTimeout: 42s
  fatalPodSubmissionErrors: [denied]
  minimumResourcesMarkedAllocatedToNonArmadaPodsPerNode: {cpu: 500m, memory: 1Gi}
  minimumResourcesMarkedAllocatedToNonArmadaPodsPerNodePriority: 1000000
  podDefaults:
    schedulerName: batch
    ingress: {hostnameSuffix: jobs.example, certNameSuffix: cert, annotations: {Class: nginx}}
  stateChecks: {deadlineForSubmittedPodConsideredMissing: 15m, deadlineForActivePodConsideredMissing: 16m}
  failedPodChecks:
    events: [{regexp: plugin, reason: Failed, type: Warning}]
    podStatuses: [{regexp: devices, reason: UnexpectedAdmissionError}]
    containerStatuses: [{containerNameRegexp: ^setup$, messageRegexp: busy}]
  pendingPodChecks:
    deadlineForUpdates: 6m
    deadlineForNodeAssignment: 7m
    deadlineForInitContainers: 8m
    events: [{name: slow, regexp: Pulling, inverse: true, type: Normal, gracePeriod: 9m, action: Retry}]
    containerStatuses: [{name: odd, state: Waiting, reasonRegexp: Creating, inverse: true, gracePeriod: 11m, action: Fail}]
  etcd:
    etcdClustersHealthMonitoring:
      - name: main
        metricUrls: ["http://etcd.example:2381/metrics"]
        fractionOfStorageInUseLimit: 0.7
        fractionOfStorageLimit: 0.8
        replicaTimeout: 12m
        minimumReplicasAvailable: 1
        scrapeInterval: 13s
        scrapeDelayBucketsStart: 0.01
        scrapeDelayBucketsFactor: 1.5
        scrapeDelayBucketsCount: 9
task:
  jobLeaseRenewalInterval: 1s
  queueUsageDataRefreshInterval: 2s
  utilisationEventProcessingInterval: 3s
  utilisationEventReportingInterval: 4s
  utilisationReportingInterval: 6s
  missingJobEventReconciliationInterval: 7s
  allocateSpareClusterCapacityInterval: 8s
  podIssueHandlingInterval: 9s
  podDeletionInterval: 10s
  resourceCleanupInterval: 11s
  stateProcessorInterval: 500ms
metric:
  port: 9002
  exposeQueueUsageMetrics: true
  customUsageMetrics:
    - namespace: gpu-operator
      endpointSelectorLabelName: app
      endpointSelectorLabelValue: exporter
      metrics:
        - {name: example.com/duty, prometheusMetricName: duty, prometheusPodNameLabel: pod, aggregateType: Mean, multiplier: 0.01}
        - {name: example.com/memory, prometheusMetricName: used, prometheusPodNameLabel: pod, aggregateType: Sum}
observability:
  enabled: true
  exporter: {endpoint: "http://collector.example:4317", protocol: grpc}
  traces: {sampler: trace_id_ratio, samplerArg: 0.25}
  resource: {serviceName: executor, serviceVersion: v1, serviceInstance: one, extra: {Team: batch}}
slipway:
  builtinRules: false
  rules:
    - name: everything
      phase: Failed
      ranAtMost: InitOnly
      container: {name: ^preflight$, exitCodes: [42], reason: Error, message: GPU, about: NamedGpu}
      pod: {reason: Evicted, message: disk}
      event: {type: Warning, reason: Failed, message: device}
      condition: {type: DisruptionTarget, status: "True", reason: Eviction}
      after: 30s
      action: Retry
      blame: Node
      hint: The node failed its check.
    - {name: second, phase: Pending, ranAtMost: Nothing, container: {about: HostPath}, condition: {status: "False"}, action: Fail, blame: Job}
    - {name: third, phase: Failed, ranAtMost: App, container: {about: InterruptedStart}, condition: {status: Unknown}, action: RetryInPlace, blame: Cluster}
    - {name: least, phase: Failed, pod: {reason: Flaky}, action: Retry}
  retry: {minInterval: 1s, maxInterval: 6m, inPlace: {initialInterval: 2s, budget: 11m}, keepAttempts: 6}
  evidence: {enabled: false, after: 21s, window: 31m}
  quarantine:
    enabled: false
    observeOnly: true
    failures: 4
    window: 12m
    duration: 7m
    maxDuration: 2h
    maxFraction: 0.2
    probe: {enabled: true, image: "check:1", namespace: probes, command: [check, all], runtimeClassName: nvidia, timeout: 3m}
    nodeCondition: true
  nodeSignals:
    - {name: fallen-off, condition: {type: GpuFallenOff, status: "True", reason: Xid}, action: Quarantine}
    - {name: not-ready, condition: {type: FabricReady, status: "False"}, action: Suspect}
    - {name: unheard, condition: {type: DiskReady, status: Unknown}, action: Ignore}
    - {name: burn-in, label: {key: example.com/burn-in, value: ^failed$}, action: Suspect}
    - {name: tainted, taint: {key: example.com/health, value: ^bad$}, action: Suspect}
    - {name: xid, event: {type: Warning, reason: ^Xid, message: fallen}, action: Suspect}
  breaker: {enabled: false, observeOnly: true, failures: 21, fraction: 0.6, window: 8m, probes: 3, probeInterval: 32s}
  gangs: {onLostMember: Requeue, maxRequeues: 4}
  jobPolicies: {queues: [research], maxRestarts: 5, maxUncounted: 7}
  removeFailedPods:
    reasons: [Evicted]
    exitCodes: [1]
    includingInitContainers: true
    minPodLifetimeSeconds: 60
    excludeOwnerKinds: [Job]
    # Only one of the two may have entries.
    namespaces: {include: [jobs], exclude: []}
    labelSelector:
      matchLabels: {team: batch}
      matchExpressions:
        - {key: a, operator: In, values: [one]}
        - {key: b, operator: NotIn, values: [two]}
        - {key: c, operator: Exists}
        - {key: d, operator: DoesNotExist}
  holdPods: true
  waitForPredecessor: false
  leaderElection: {enabled: true, namespace: leases, name: east, leaseDuration: 30s, renewDeadline: 20s, retryPeriod: 4s}
  state: {configMap: east-state, namespace: states}
  kubernetesEvents: true
  defaultCategories: false
  listenAddress: 127.0.0.1
