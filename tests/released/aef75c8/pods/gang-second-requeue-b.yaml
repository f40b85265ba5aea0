pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-second-requeue-b-0"
    namespace: "default"
    uid: "30d27a65-5921-4b99-99f1-5f118f2cbba7"
    generation: 2
    creationTimestamp: "2026-12-31T22:58:06Z"
    labels: {"armada_job_id": "gang-second-requeue-b", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-00000000003a", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-31T22:58:07.038903Z'
      armada_jobset_id: 'gang-second-requeue'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-second-requeue'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/lineage: '{"trail":{"attempts":[{"node":"node-2","time":"2026-12-31T22:58:03.416997Z","rule":"gang-requeue","message":"job gang-second-requeue-a failed on node node-1: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected"}],"omitted":0},"tally":{"restarts":0,"uncounted":0,"requeues":1}}'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"handBack","attempted":false},"pod":"30d27a65-5921-4b99-99f1-5f118f2cbba7","at":"2026-12-31T22:58:13.424836Z","due":"2026-12-31T22:58:13.424836Z","ended":"2026-12-31T22:58:13.258961Z","rule":"gang-requeue","blame":"Cluster","ran":"App","summary":"job gang-second-requeue-a failed on node node-2: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Stopped with its gang, since job gang-second-requeue-a failed on node node-2: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\nThe gang is requeued (2 of 3). If this job fails instead, a member was cancelled or preempted just then, or the scheduler did not accept the requeue.\nEarlier attempts on this cluster:\n  1. 2026-12-31T22:58:03.416997Z on node-2 (gang-requeue): job gang-second-requeue-a failed on node node-1: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","node":"node-3","category":"cluster-fault","subcategory":"gang-requeue","stopped":true,"requeue":{"sequence":189381390,"counts":{"restarts":0,"uncounted":0,"requeues":2}}}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-second-requeue-b"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "gang-second-requeue"}, {"name": "ARMADA_GANG_ID", "value": "gang-second-requeue"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "activeDeadlineSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-3"}, "nodeName": "node-3", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:13Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:06Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:13Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:13Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:06Z"}]
    message: "Pod was active on the node longer than the specified deadline"
    reason: "DeadlineExceeded"
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:58:06Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "Error", "startedAt": "2026-12-31T22:58:06Z", "finishedAt": "2026-12-31T22:58:13Z", "containerID": "containerd://30d27a6559214b9999f15f118f2cbba700000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://30d27a6559214b9999f15f118f2cbba700000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: requeued, sequence: 189381390}
  - category: [cluster-fault, gang-requeue]
    error:
      debug: ''
      message: |-
        Stopped with its gang, since job gang-second-requeue-a failed on node node-2: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected
        The gang is requeued (2 of 3). If this job fails instead, a member was cancelled or preempted just then, or the scheduler did not accept the requeue.
        Earlier attempts on this cluster:
          1. 2026-12-31T22:58:03.416997Z on node-2 (gang-requeue): job gang-second-requeue-a failed on node node-1: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected
      pod: default/armada-gang-second-requeue-b-0 30d27a65-5921-4b99-99f1-5f118f2cbba7
    kind: returned for free
    time: '2026-12-31T22:58:13.258961Z'
  finalizer: false
  successor:
    tally: {requeues: 2, restarts: 0, uncounted: 0}
    trail:
      attempts:
      - {message: 'job gang-second-requeue-a failed on node node-1: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected', node: node-2, rule: gang-requeue, time: '2026-12-31T22:58:03.416997Z'}
      - {message: 'job gang-second-requeue-a failed on node node-2: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected', node: node-3, rule: gang-requeue, time: '2026-12-31T22:58:13.258961Z'}
      omitted: 0
