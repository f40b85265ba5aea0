pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-stop-stopping-b-0"
    namespace: "default"
    uid: "e554c02c-5053-46a6-b48c-4b7c2d4d92f0"
    generation: 2
    creationTimestamp: "2026-12-31T22:57:53Z"
    labels: {"armada_job_id": "gang-stop-stopping-b", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000024", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-31T22:57:55.537438Z'
      armada_jobset_id: 'gang-stop-stopping'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-stop-stopping'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/on-lost-member: 'Stop'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"failGang"},"pod":"e554c02c-5053-46a6-b48c-4b7c2d4d92f0","at":"2026-12-31T22:58:07.437034Z","due":"2026-12-31T22:58:07.437034Z","ended":"2026-12-31T22:58:07.437034Z","rule":"gang-failed","blame":"Cluster","ran":"App","summary":"job gang-stop-stopping-a failed on node node-3: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Stopped with its gang, since job gang-stop-stopping-a failed on node node-3: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","node":"node-4","category":"cluster-fault","subcategory":"gang-failed","stopped":true}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-stop-stopping-b"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "gang-stop-stopping"}, {"name": "ARMADA_GANG_ID", "value": "gang-stop-stopping"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "activeDeadlineSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-4"}, "nodeName": "node-4", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Running"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:53Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:53Z"}, {"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:53Z"}, {"type": "ContainersReady", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:53Z"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:53Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:53Z"
    containerStatuses: [{"name": "main", "state": {"running": {"startedAt": "2026-12-31T22:57:53Z"}}, "lastState": {}, "ready": true, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://e554c02c505346a6b48c4b7c2d4d92f000000000000000000000000000000000", "started": true}]
    qosClass: "Guaranteed"
then:
  count: 1
  events:
  - category: [cluster-fault, gang-failed]
    error:
      cause: 0
      containers: []
      debug: ''
      message: 'Stopped with its gang, since job gang-stop-stopping-a failed on node node-3: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected'
      node: node-4
      pod: default/armada-gang-stop-stopping-b-0 e554c02c-5053-46a6-b48c-4b7c2d4d92f0
    kind: failed
    time: '2026-12-31T22:58:07.437034Z'
  finalizer: false
  successor: null
