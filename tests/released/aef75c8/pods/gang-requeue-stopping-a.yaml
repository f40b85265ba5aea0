pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-requeue-stopping-a-0"
    namespace: "default"
    uid: "05ba9e76-5fc4-4f3e-9911-741d6befb5fa"
    generation: 1
    creationTimestamp: "2026-12-31T22:57:59Z"
    labels: {"armada_job_id": "gang-requeue-stopping-a", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000016", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'gang-requeue-stopping'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-requeue-stopping'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/lineage: '{"trail":{"attempts":[{"node":"node-4","time":"2026-12-31T22:57:53.343455Z","rule":"device-allocation-failed","message":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","blamesNode":true},{"node":"node-4","time":"2026-12-31T22:57:58.199935Z","rule":"device-allocation-failed","message":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","blamesNode":true}],"omitted":0},"series":{"since":"2026-12-31T22:57:53.343455Z","retries":2,"appRan":false,"isConclusive":true},"reported":"Assigned"}'
      slipway/verdict: '{"fate":{"kind":"restart","tally":{"restarts":0,"uncounted":0,"requeues":1}},"pod":"05ba9e76-5fc4-4f3e-9911-741d6befb5fa","at":"2026-12-31T22:57:59.83662Z","due":"2026-12-31T22:57:59.83662Z","ended":"2026-12-31T22:57:59.83662Z","rule":"device-allocation-failed","blame":"Node","ran":"Nothing","summary":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n\nVerdict: Retry, by the built-in rule device-allocation-failed. Blame: Node.\nRan: Nothing (the kubelet refused the pod).\nEvidence: lately pods with the same settings started on 1 other node; this node is at fault.\nThe node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.\nIt was not retried in place: its node has failed it again and again.","node":"node-4","category":"node-fault","subcategory":"device-allocation-failed"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-requeue-stopping-a"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "gang-requeue-stopping"}, {"name": "ARMADA_GANG_ID", "value": "gang-requeue-stopping"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-4"}, "nodeName": "node-4", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:59Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:59Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:59Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:59Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:59Z"}]
    message: "Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected"
    reason: "UnexpectedAdmissionError"
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:59Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "ContainerStatusUnknown", "message": "The container could not be located when the pod was terminated", "startedAt": null, "finishedAt": null}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: requeued}
  - {kind: returned for free}
  finalizer: false
  successor:
    tally: {requeues: 1, restarts: 0, uncounted: 0}
