pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-preempted-deleting-0"
    namespace: "default"
    uid: "29da208a-d497-4f53-a451-babb8961ccd5"
    generation: 2
    creationTimestamp: "2026-12-26T21:07:11Z"
    deletionTimestamp: "2026-12-26T21:07:20Z"
    deletionGracePeriodSeconds: 1
    labels: {"armada_job_id": "preempted-deleting", "armada_job_run_id": "00000000-0000-0001-0000-00000000000b", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-26T21:07:14.270981Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      deletion_requested: '2026-12-26T21:07:17.360918Z'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"preempted"},"pod":"29da208a-d497-4f53-a451-babb8961ccd5","at":"2026-12-26T21:07:17.360918Z","due":"2026-12-26T21:07:17.360918Z","ended":"2026-12-26T21:07:17.360918Z","rule":"preempted","blame":"Cluster","ran":"App","summary":"Run preempted","message":"Run preempted","node":"node-1","stopped":true}'
    finalizers: ["slipway.armadaproject.io/hold"]
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "preempted-deleting"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:19Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:11Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:19Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:19Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:11Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:11Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "Error", "startedAt": "2026-12-26T21:07:12Z", "finishedAt": "2026-12-26T21:07:19Z", "containerID": "containerd://29da208ad4974f53a451babb8961ccd500000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://29da208ad4974f53a451babb8961ccd500000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: preempted, time: '2026-12-26T21:07:17.360918Z'}
  - kind: preempted
    time: '2026-12-26T21:07:17.360918Z'
    category: ['', '']
    error:
      cause: 0
      containers: []
      debug: ''
      message: Run preempted
      node: node-1
      pod: default/armada-preempted-deleting-0 29da208a-d497-4f53-a451-babb8961ccd5
  finalizer: false
  successor: null
