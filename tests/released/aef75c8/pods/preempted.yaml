pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-preempted-0"
    namespace: "default"
    uid: "23c20573-07e3-41c6-83b9-5605aae37bc7"
    generation: 1
    creationTimestamp: "2026-12-31T23:00:45Z"
    labels: {"armada_job_id": "preempted", "armada_job_run_id": "d75f72ae-b1be-0f34-0000-000000000001", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    finalizers: ["slipway.armadaproject.io/hold"]
    annotations:
      Running: '2026-12-31T23:00:45.993198Z'
      armada_jobset_id: 'preempted'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      deletion_requested: '2026-12-31T23:00:48.072882Z'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"preempted"},"pod":"23c20573-07e3-41c6-83b9-5605aae37bc7","at":"2026-12-31T23:00:48.072882Z","due":"2026-12-31T23:00:48.072882Z","ended":"2026-12-31T23:00:48.072882Z","rule":"preempted","blame":"Cluster","ran":"App","summary":"Run preempted","message":"Run preempted","node":"node-1","stopped":true}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "preempted"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "preempted"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Running"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T23:00:45Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T23:00:45Z"}, {"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T23:00:45Z"}, {"type": "ContainersReady", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T23:00:45Z"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T23:00:45Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T23:00:45Z"
    containerStatuses: [{"name": "main", "state": {"running": {"startedAt": "2026-12-31T23:00:45Z"}}, "lastState": {}, "ready": true, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://23c2057307e341c683b95605aae37bc700000000000000000000000000000000", "started": true}]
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
      node: node-1
      pod: default/armada-preempted-0 23c20573-07e3-41c6-83b9-5605aae37bc7
    kind: preempted
    time: '2026-12-31T23:00:48.072882Z'
  finalizer: false
  successor: null
