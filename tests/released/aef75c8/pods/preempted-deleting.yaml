pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-preempted-deleting-0"
    namespace: "default"
    uid: "f5e3a73c-c30a-4a21-b534-208130f3218f"
    generation: 2
    creationTimestamp: "2026-12-31T23:00:45Z"
    deletionTimestamp: "2026-12-31T23:00:49Z"
    deletionGracePeriodSeconds: 1
    labels: {"armada_job_id": "preempted-deleting", "armada_job_run_id": "d75f72ae-b1be-0f34-0000-000000000002", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    finalizers: ["slipway.armadaproject.io/hold"]
    annotations:
      Running: '2026-12-31T23:00:46.034267Z'
      armada_jobset_id: 'preempted-deleting'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      deletion_requested: '2026-12-31T23:00:48.072882Z'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"preempted"},"pod":"f5e3a73c-c30a-4a21-b534-208130f3218f","at":"2026-12-31T23:00:48.072882Z","due":"2026-12-31T23:00:48.072882Z","ended":"2026-12-31T23:00:48.072882Z","rule":"preempted","blame":"Cluster","ran":"App","summary":"Run preempted","message":"Run preempted","node":"node-2","stopped":true}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "preempted-deleting"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "preempted-deleting"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T23:00:48Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T23:00:45Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T23:00:48Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T23:00:48Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T23:00:45Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T23:00:45Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "Error", "startedAt": "2026-12-31T23:00:45Z", "finishedAt": "2026-12-31T23:00:48Z", "containerID": "containerd://f5e3a73cc30a4a21b534208130f3218f00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://f5e3a73cc30a4a21b534208130f3218f00000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: preempted, time: '2026-12-31T23:00:48.072882Z'}
  - category: ['', '']
    error:
      cause: 0
      containers: []
      debug: ''
      message: Run preempted
      node: node-2
      pod: default/armada-preempted-deleting-0 f5e3a73c-c30a-4a21-b534-208130f3218f
    kind: preempted
    time: '2026-12-31T23:00:48.072882Z'
  finalizer: false
  successor: null
