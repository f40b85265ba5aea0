pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-stop-b-0"
    namespace: "default"
    uid: "8424bba8-5c32-491e-817f-5b8e17f2ff2a"
    generation: 2
    creationTimestamp: "2026-12-31T22:57:52Z"
    labels: {"armada_job_id": "gang-stop-b", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000026", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-31T22:57:55.367224Z'
      armada_jobset_id: 'gang-stop'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-stop'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/on-lost-member: 'Stop'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"failGang"},"pod":"8424bba8-5c32-491e-817f-5b8e17f2ff2a","at":"2026-12-31T22:58:07.738344Z","due":"2026-12-31T22:58:07.738344Z","ended":"2026-12-31T22:58:07.738344Z","rule":"gang-failed","blame":"Cluster","ran":"App","summary":"job gang-stop-a failed on node node-1: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Stopped with its gang, since job gang-stop-a failed on node node-1: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","node":"node-2","category":"cluster-fault","subcategory":"gang-failed","stopped":true}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-stop-b"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "gang-stop"}, {"name": "ARMADA_GANG_ID", "value": "gang-stop"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "activeDeadlineSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:07Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:53Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:07Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:07Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:53Z"}]
    message: "Pod was active on the node longer than the specified deadline"
    reason: "DeadlineExceeded"
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:53Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "Error", "startedAt": "2026-12-31T22:57:53Z", "finishedAt": "2026-12-31T22:58:07Z", "containerID": "containerd://8424bba85c32491e817f5b8e17f2ff2a00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://8424bba85c32491e817f5b8e17f2ff2a00000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 1
  events:
  - category: [cluster-fault, gang-failed]
    error:
      cause: 0
      containers: []
      debug: ''
      message: 'Stopped with its gang, since job gang-stop-a failed on node node-1: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected'
      node: node-2
      pod: default/armada-gang-stop-b-0 8424bba8-5c32-491e-817f-5b8e17f2ff2a
    kind: failed
    time: '2026-12-31T22:58:07.738344Z'
  finalizer: false
  successor: null
