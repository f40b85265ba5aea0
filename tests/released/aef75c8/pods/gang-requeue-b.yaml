pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-requeue-b-0"
    namespace: "default"
    uid: "863d8a55-1332-4cd3-9e54-3246ab88a47d"
    generation: 2
    creationTimestamp: "2026-12-31T22:57:52Z"
    labels: {"armada_job_id": "gang-requeue-b", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-00000000001b", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-31T22:57:55.367224Z'
      armada_jobset_id: 'gang-requeue'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-requeue'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"handBack","attempted":false},"pod":"863d8a55-1332-4cd3-9e54-3246ab88a47d","at":"2026-12-31T22:58:02.119619Z","due":"2026-12-31T22:58:02.119619Z","ended":"2026-12-31T22:58:01.125055Z","rule":"gang-requeue","blame":"Cluster","ran":"App","summary":"job gang-requeue-a failed on node node-4: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Stopped with its gang, since job gang-requeue-a failed on node node-4: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\nThe gang is requeued (1 of 3). If this job fails instead, a member was cancelled or preempted just then, or the scheduler did not accept the requeue.","node":"node-1","category":"cluster-fault","subcategory":"gang-requeue","stopped":true,"requeue":{"sequence":189381366,"counts":{"restarts":0,"uncounted":0,"requeues":1}}}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-requeue-b"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "gang-requeue"}, {"name": "ARMADA_GANG_ID", "value": "gang-requeue"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "activeDeadlineSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:01Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:53Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:01Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:01Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:53Z"}]
    message: "Pod was active on the node longer than the specified deadline"
    reason: "DeadlineExceeded"
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:53Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "Error", "startedAt": "2026-12-31T22:57:53Z", "finishedAt": "2026-12-31T22:58:01Z", "containerID": "containerd://863d8a5513324cd39e543246ab88a47d00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://863d8a5513324cd39e543246ab88a47d00000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: requeued, sequence: 189381366}
  - category: [cluster-fault, gang-requeue]
    error:
      debug: ''
      message: |-
        Stopped with its gang, since job gang-requeue-a failed on node node-4: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected
        The gang is requeued (1 of 3). If this job fails instead, a member was cancelled or preempted just then, or the scheduler did not accept the requeue.
      pod: default/armada-gang-requeue-b-0 863d8a55-1332-4cd3-9e54-3246ab88a47d
    kind: returned for free
    time: '2026-12-31T22:58:01.125055Z'
  finalizer: false
  successor:
    tally: {requeues: 1, restarts: 0, uncounted: 0}
    trail:
      attempts:
      - {message: 'job gang-requeue-a failed on node node-4: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected', node: node-1, rule: gang-requeue, time: '2026-12-31T22:58:01.125055Z'}
      omitted: 0
