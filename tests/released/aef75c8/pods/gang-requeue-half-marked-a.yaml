pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-requeue-half-marked-a-0"
    namespace: "default"
    uid: "c24b09b7-5721-4d33-86c9-f827124813b5"
    generation: 1
    creationTimestamp: "2026-12-31T22:58:00Z"
    labels: {"armada_job_id": "gang-requeue-half-marked-a", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000018", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'gang-requeue-half-marked'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-requeue-half-marked'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/lineage: '{"trail":{"attempts":[{"node":"node-2","time":"2026-12-31T22:57:54.69184Z","rule":"device-allocation-failed","message":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","blamesNode":true},{"node":"node-2","time":"2026-12-31T22:57:59.776863Z","rule":"device-allocation-failed","message":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","blamesNode":true}],"omitted":0},"series":{"since":"2026-12-31T22:57:54.69184Z","retries":2,"appRan":false,"isConclusive":true},"reported":"Assigned"}'
      slipway/verdict: '{"fate":{"kind":"restart","tally":{"restarts":0,"uncounted":0,"requeues":1}},"pod":"c24b09b7-5721-4d33-86c9-f827124813b5","at":"2026-12-31T22:58:01.125055Z","due":"2026-12-31T22:58:01.125055Z","ended":"2026-12-31T22:58:01.125055Z","rule":"device-allocation-failed","blame":"Node","ran":"Nothing","summary":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n\nVerdict: Retry, by the built-in rule device-allocation-failed. Blame: Node.\nRan: Nothing (the kubelet refused the pod).\nEvidence: lately pods with the same settings started on 1 other node; this node is at fault.\nThe node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.\nIt was not retried in place: its node has failed it again and again.","node":"node-2","category":"node-fault","subcategory":"device-allocation-failed"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-requeue-half-marked-a"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "gang-requeue-half-marked"}, {"name": "ARMADA_GANG_ID", "value": "gang-requeue-half-marked"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:01Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:01Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:01Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:01Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:01Z"}]
    message: "Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected"
    reason: "UnexpectedAdmissionError"
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:58:00Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "ContainerStatusUnknown", "message": "The container could not be located when the pod was terminated", "startedAt": null, "finishedAt": null}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: requeued, sequence: 189381366}
  - {kind: returned for free}
  finalizer: false
  successor:
    tally: {requeues: 1, restarts: 0, uncounted: 0}
