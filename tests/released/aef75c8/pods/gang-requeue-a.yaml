pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-requeue-a-0"
    namespace: "default"
    uid: "b21429dd-7e25-49f1-82a2-71b80c02692e"
    generation: 1
    creationTimestamp: "2026-12-31T22:58:00Z"
    labels: {"armada_job_id": "gang-requeue-a", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-00000000001a", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'gang-requeue'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-requeue'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/lineage: '{"trail":{"attempts":[{"node":"node-4","time":"2026-12-31T22:57:54.645511Z","rule":"device-allocation-failed","message":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","blamesNode":true},{"node":"node-4","time":"2026-12-31T22:57:58.962994Z","rule":"device-allocation-failed","message":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","blamesNode":true}],"omitted":0},"series":{"since":"2026-12-31T22:57:54.645511Z","retries":2,"appRan":false,"isConclusive":true},"reported":"Assigned"}'
      slipway/verdict: '{"fate":{"kind":"handBack","attempted":false},"pod":"b21429dd-7e25-49f1-82a2-71b80c02692e","at":"2026-12-31T22:58:02.119619Z","due":"2026-12-31T22:58:02.119619Z","ended":"2026-12-31T22:58:00.922915Z","rule":"device-allocation-failed","blame":"Node","ran":"Nothing","summary":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n\nVerdict: Requeue with its gang, by the built-in rule device-allocation-failed. Blame: Node.\nRan: Nothing (the kubelet refused the pod).\nEvidence: lately pods with the same settings started on 1 other node; this node is at fault.\nThe node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.\nIt was not retried in place: its node has failed it again and again.\nThe gang is requeued (1 of 3). If this job fails instead, a member was cancelled or preempted just then, or the scheduler did not accept the requeue.\nEarlier attempts on this cluster:\n  1. 2026-12-31T22:57:54.645511Z on node-4 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n  2. 2026-12-31T22:57:58.962994Z on node-4 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","node":"node-4","category":"node-fault","subcategory":"device-allocation-failed","requeue":{"sequence":189381366,"counts":{"restarts":0,"uncounted":0,"requeues":1}}}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-requeue-a"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "gang-requeue"}, {"name": "ARMADA_GANG_ID", "value": "gang-requeue"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-4"}, "nodeName": "node-4", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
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
  - category: [node-fault, device-allocation-failed]
    error:
      debug: ''
      message: |-
        Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected

        Verdict: Requeue with its gang, by the built-in rule device-allocation-failed. Blame: Node.
        Ran: Nothing (the kubelet refused the pod).
        Evidence: lately pods with the same settings started on 1 other node; this node is at fault.
        The node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.
        It was not retried in place: its node has failed it again and again.
        The gang is requeued (1 of 3). If this job fails instead, a member was cancelled or preempted just then, or the scheduler did not accept the requeue.
        Earlier attempts on this cluster:
          1. 2026-12-31T22:57:54.645511Z on node-4 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected
          2. 2026-12-31T22:57:58.962994Z on node-4 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected
      pod: default/armada-gang-requeue-a-0 b21429dd-7e25-49f1-82a2-71b80c02692e
    kind: returned for free
    time: '2026-12-31T22:58:00.922915Z'
  finalizer: false
  successor:
    tally: {requeues: 1, restarts: 0, uncounted: 0}
    trail:
      attempts:
      - {blamesNode: true, message: 'pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected', node: node-4, rule: device-allocation-failed, time: '2026-12-31T22:57:54.645511Z'}
      - {blamesNode: true, message: 'pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected', node: node-4, rule: device-allocation-failed, time: '2026-12-31T22:58:00.922915Z'}
      omitted: 1
