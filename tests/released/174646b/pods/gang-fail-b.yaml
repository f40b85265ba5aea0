pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-fail-b-0"
    namespace: "default"
    uid: "75375c58-6652-4dcd-bf1b-2a79714b3f97"
    generation: 2
    creationTimestamp: "2026-12-26T21:07:13Z"
    labels: {"armada_job_id": "gang-fail-b", "armada_job_run_id": "00000000-0000-0001-0000-000000000027", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-26T21:07:18.251427Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-fail'
      armadaproject.io/pool: 'default'
      slipway/failure-policy: '{"maxRestarts": 2, "rules": [{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [42]}}]}'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"failGang"},"pod":"75375c58-6652-4dcd-bf1b-2a79714b3f97","at":"2026-12-26T21:07:19.468591Z","due":"2026-12-26T21:07:19.468591Z","ended":"2026-12-26T21:07:19.468591Z","rule":"gang-failed","blame":"Job","ran":"App","summary":"Stopped with its gang, since job gang-fail-a failed: container main ended with code 42: Error","message":"Stopped with its gang, since job gang-fail-a failed: container main ended with code 42: Error","node":"node-1","stopped":true}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-fail-b"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}, {"name": "ARMADA_GANG_ID", "value": "gang-fail"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}, {"name": "SLIPWAY_RESTART_ATTEMPT", "value": "0"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "activeDeadlineSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Running"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:15Z"}, {"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z"}, {"type": "ContainersReady", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:15Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:15Z"
    containerStatuses: [{"name": "main", "state": {"running": {"startedAt": "2026-12-26T21:07:15Z"}}, "lastState": {}, "ready": true, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://75375c5866524dcdbf1b2a79714b3f9700000000000000000000000000000000", "started": true}]
    qosClass: "Guaranteed"
then:
  count: 1
  events:
  - kind: failed
    time: '2026-12-26T21:07:19.468591Z'
    category: ['', '']
    error:
      cause: 0
      containers: []
      debug: ''
      message: 'Stopped with its gang, since job gang-fail-a failed: container main ended with code 42: Error'
      node: node-1
      pod: default/armada-gang-fail-b-0 75375c58-6652-4dcd-bf1b-2a79714b3f97
  finalizer: false
  successor: null
