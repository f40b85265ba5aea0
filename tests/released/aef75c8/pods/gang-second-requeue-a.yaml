pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-second-requeue-a-0"
    namespace: "default"
    uid: "1b91fb58-b426-4b32-a491-47dac59b2ed0"
    generation: 1
    creationTimestamp: "2026-12-31T22:58:12Z"
    labels: {"armada_job_id": "gang-second-requeue-a", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000039", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'gang-second-requeue'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-second-requeue'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/lineage: '{"trail":{"attempts":[{"node":"node-1","time":"2026-12-31T22:57:55.005685Z","rule":"device-allocation-failed","message":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","blamesNode":true},{"node":"node-1","time":"2026-12-31T22:58:00.113663Z","rule":"device-allocation-failed","message":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","blamesNode":true},{"node":"node-1","time":"2026-12-31T22:58:03.065067Z","rule":"device-allocation-failed","message":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","blamesNode":true},{"node":"node-2","time":"2026-12-31T22:58:06.879207Z","rule":"device-allocation-failed","message":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","blamesNode":true},{"node":"node-2","time":"2026-12-31T22:58:10.899549Z","rule":"device-allocation-failed","message":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","blamesNode":true}],"omitted":0},"tally":{"restarts":0,"uncounted":0,"requeues":1},"series":{"since":"2026-12-31T22:58:06.879207Z","retries":2,"appRan":false,"isConclusive":true},"reported":"Assigned"}'
      slipway/verdict: '{"fate":{"kind":"handBack","attempted":false},"pod":"1b91fb58-b426-4b32-a491-47dac59b2ed0","at":"2026-12-31T22:58:13.424836Z","due":"2026-12-31T22:58:13.424836Z","ended":"2026-12-31T22:58:13.171543Z","rule":"device-allocation-failed","blame":"Node","ran":"Nothing","summary":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n\nVerdict: Requeue with its gang, by the built-in rule device-allocation-failed. Blame: Node.\nRan: Nothing (the kubelet refused the pod).\nEvidence: lately pods with the same settings started on 1 other node, and they failed to start on 1 other node; this node is at fault.\nThe node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.\nIt was not retried in place: its node has failed it again and again.\nThe gang is requeued (2 of 3). If this job fails instead, a member was cancelled or preempted just then, or the scheduler did not accept the requeue.\nEarlier attempts on this cluster:\n  1. 2026-12-31T22:57:55.005685Z on node-1 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n  2. 2026-12-31T22:58:00.113663Z on node-1 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n  3. 2026-12-31T22:58:03.065067Z on node-1 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n  4. 2026-12-31T22:58:06.879207Z on node-2 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n  5. 2026-12-31T22:58:10.899549Z on node-2 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","node":"node-2","category":"node-fault","subcategory":"device-allocation-failed","requeue":{"sequence":189381390,"counts":{"restarts":0,"uncounted":0,"requeues":2}}}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-second-requeue-a"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "gang-second-requeue"}, {"name": "ARMADA_GANG_ID", "value": "gang-second-requeue"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:13Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:13Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:13Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:13Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:13Z"}]
    message: "Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected"
    reason: "UnexpectedAdmissionError"
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:58:13Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "ContainerStatusUnknown", "message": "The container could not be located when the pod was terminated", "startedAt": null, "finishedAt": null}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: requeued, sequence: 189381390}
  - category: [node-fault, device-allocation-failed]
    error:
      debug: ''
      message: |-
        Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected

        Verdict: Requeue with its gang, by the built-in rule device-allocation-failed. Blame: Node.
        Ran: Nothing (the kubelet refused the pod).
        Evidence: lately pods with the same settings started on 1 other node, and they failed to start on 1 other node; this node is at fault.
        The node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.
        It was not retried in place: its node has failed it again and again.
        The gang is requeued (2 of 3). If this job fails instead, a member was cancelled or preempted just then, or the scheduler did not accept the requeue.
        Earlier attempts on this cluster:
          1. 2026-12-31T22:57:55.005685Z on node-1 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected
          2. 2026-12-31T22:58:00.113663Z on node-1 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected
          3. 2026-12-31T22:58:03.065067Z on node-1 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected
          4. 2026-12-31T22:58:06.879207Z on node-2 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected
          5. 2026-12-31T22:58:10.899549Z on node-2 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected
      pod: default/armada-gang-second-requeue-a-0 1b91fb58-b426-4b32-a491-47dac59b2ed0
    kind: returned for free
    time: '2026-12-31T22:58:13.171543Z'
  finalizer: false
  successor:
    tally: {requeues: 2, restarts: 0, uncounted: 0}
    trail:
      attempts:
      - {blamesNode: true, message: 'pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected', node: node-1, rule: device-allocation-failed, time: '2026-12-31T22:57:55.005685Z'}
      - {blamesNode: true, message: 'pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected', node: node-2, rule: device-allocation-failed, time: '2026-12-31T22:58:13.171543Z'}
      omitted: 4
