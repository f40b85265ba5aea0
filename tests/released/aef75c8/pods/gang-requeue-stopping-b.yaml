pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-requeue-stopping-b-0"
    namespace: "default"
    uid: "4c373446-fea0-4da5-8964-7661cc4f0a0b"
    generation: 2
    creationTimestamp: "2026-12-31T22:57:52Z"
    labels: {"armada_job_id": "gang-requeue-stopping-b", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000017", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-31T22:57:55.095564Z'
      armada_jobset_id: 'gang-requeue-stopping'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-requeue-stopping'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"restart","tally":{"restarts":0,"uncounted":0,"requeues":1}},"pod":"4c373446-fea0-4da5-8964-7661cc4f0a0b","at":"2026-12-31T22:58:00.031322Z","due":"2026-12-31T22:58:00.031322Z","ended":"2026-12-31T22:58:00.031322Z","rule":"gang-requeue","blame":"Cluster","ran":"App","summary":"job gang-requeue-stopping-a failed on node node-4: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Stopped with its gang, since job gang-requeue-stopping-a failed on node node-4: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","node":"node-1","category":"cluster-fault","subcategory":"gang-requeue","stopped":true}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-requeue-stopping-b"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "gang-requeue-stopping"}, {"name": "ARMADA_GANG_ID", "value": "gang-requeue-stopping"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "activeDeadlineSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:00Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:52Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:00Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:00Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:52Z"}]
    message: "Pod was active on the node longer than the specified deadline"
    reason: "DeadlineExceeded"
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:52Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "Error", "startedAt": "2026-12-31T22:57:52Z", "finishedAt": "2026-12-31T22:58:00Z", "containerID": "containerd://4c373446fea04da589647661cc4f0a0b00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://4c373446fea04da589647661cc4f0a0b00000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: requeued}
  - {kind: returned for free}
  finalizer: false
  successor:
    tally: {requeues: 1, restarts: 0, uncounted: 0}
