pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-preempted-0"
    namespace: "default"
    uid: "0aac5701-d23d-4ff8-aa58-e744aac84612"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:12Z"
    labels: {"armada_job_id": "preempted", "armada_job_run_id": "00000000-0000-0001-0000-00000000000a", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-26T21:07:14.78473Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      deletion_requested: '2026-12-26T21:07:17.360918Z'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"preempted"},"pod":"0aac5701-d23d-4ff8-aa58-e744aac84612","at":"2026-12-26T21:07:17.360918Z","due":"2026-12-26T21:07:17.360918Z","ended":"2026-12-26T21:07:17.360918Z","rule":"preempted","blame":"Cluster","ran":"App","summary":"Run preempted","message":"Run preempted","node":"node-2","stopped":true}'
    finalizers: ["slipway.armadaproject.io/hold"]
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "preempted"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Running"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}, {"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "ContainersReady", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:12Z"
    containerStatuses: [{"name": "main", "state": {"running": {"startedAt": "2026-12-26T21:07:12Z"}}, "lastState": {}, "ready": true, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://0aac5701d23d4ff8aa58e744aac8461200000000000000000000000000000000", "started": true}]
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
      node: node-2
      pod: default/armada-preempted-0 0aac5701-d23d-4ff8-aa58-e744aac84612
  finalizer: false
  successor: null
