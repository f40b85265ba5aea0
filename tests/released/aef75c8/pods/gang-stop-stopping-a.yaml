pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-stop-stopping-a-0"
    namespace: "default"
    uid: "40d57ad1-e5b6-40ec-beea-e24f5468a935"
    generation: 1
    creationTimestamp: "2026-12-31T22:58:07Z"
    labels: {"armada_job_id": "gang-stop-stopping-a", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000023", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'gang-stop-stopping'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-stop-stopping'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/lineage: '{"trail":{"attempts":[{"node":"node-3","time":"2026-12-31T22:57:55.063746Z","rule":"device-allocation-failed","message":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","blamesNode":true},{"node":"node-3","time":"2026-12-31T22:57:59.311386Z","rule":"device-allocation-failed","message":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","blamesNode":true}],"omitted":0},"series":{"since":"2026-12-31T22:57:55.063746Z","retries":2,"appRan":false,"isConclusive":true},"reported":"Assigned"}'
      slipway/on-lost-member: 'Stop'
      slipway/verdict: '{"fate":{"kind":"failGang"},"pod":"40d57ad1-e5b6-40ec-beea-e24f5468a935","at":"2026-12-31T22:58:07.321752Z","due":"2026-12-31T22:58:07.321752Z","ended":"2026-12-31T22:58:07.321752Z","rule":"device-allocation-failed","blame":"Node","ran":"Nothing","summary":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n\nVerdict: Fail, despite the retry asked for by the built-in rule device-allocation-failed. Blame: Node.\nRan: Nothing (the kubelet refused the pod).\nEvidence: lately pods with the same settings started on 1 other node; this node is at fault.\nThe node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.\nIt was not retried in place: its node has failed it again and again.\nEarlier attempts on this cluster:\n  1. 2026-12-31T22:57:55.063746Z on node-3 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n  2. 2026-12-31T22:57:59.311386Z on node-3 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","node":"node-3","category":"node-fault","subcategory":"device-allocation-failed"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-stop-stopping-a"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "gang-stop-stopping"}, {"name": "ARMADA_GANG_ID", "value": "gang-stop-stopping"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-3"}, "nodeName": "node-3", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:07Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:07Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:07Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:07Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:07Z"}]
    message: "Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected"
    reason: "UnexpectedAdmissionError"
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:58:07Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "ContainerStatusUnknown", "message": "The container could not be located when the pod was terminated", "startedAt": null, "finishedAt": null}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 1
  events:
  - category: [node-fault, device-allocation-failed]
    error:
      cause: 0
      containers: []
      debug: ''
      message: |-
        Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected

        Verdict: Fail, despite the retry asked for by the built-in rule device-allocation-failed. Blame: Node.
        Ran: Nothing (the kubelet refused the pod).
        Evidence: lately pods with the same settings started on 1 other node; this node is at fault.
        The node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.
        It was not retried in place: its node has failed it again and again.
        Earlier attempts on this cluster:
          1. 2026-12-31T22:57:55.063746Z on node-3 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected
          2. 2026-12-31T22:57:59.311386Z on node-3 (device-allocation-failed): pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected
      node: node-3
      pod: default/armada-gang-stop-stopping-a-0 40d57ad1-e5b6-40ec-beea-e24f5468a935
    kind: failed
    time: '2026-12-31T22:58:07.321752Z'
  finalizer: false
  successor: null
