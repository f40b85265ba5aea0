pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-stop-unlaunched-a-0"
    namespace: "default"
    uid: "54e13535-9296-44e5-820e-56dc3186e387"
    generation: 1
    creationTimestamp: "2026-12-31T22:59:34Z"
    labels: {"armada_job_id": "gang-stop-unlaunched-a", "armada_job_run_id": "13abbfae-7107-930f-0000-00000000000a", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'gang-stop-unlaunched-a'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-stop-unlaunched'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/on-lost-member: 'Stop'
      slipway/verdict: '{"fate":{"kind":"failGang"},"pod":"54e13535-9296-44e5-820e-56dc3186e387","at":"2026-12-31T22:59:34.813469Z","due":"2026-12-31T22:59:34.813469Z","ended":"2026-12-31T22:59:34.813469Z","rule":"device-allocation-failed","blame":"Node","ran":"Nothing","summary":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n\nVerdict: Fail, despite the retry asked for by the built-in rule device-allocation-failed. Blame: Node.\nRan: Nothing (the kubelet refused the pod).\nEvidence: lately pods with the same settings started on 1 other node; this node is at fault.\nThe node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.\nIt was not retried in place: its node is in quarantine.","node":"node-4","category":"node-fault","subcategory":"device-allocation-failed"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-stop-unlaunched-a"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "gang-stop-unlaunched-a"}, {"name": "ARMADA_GANG_ID", "value": "gang-stop-unlaunched"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-4"}, "nodeName": "node-4", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"operator": "Exists"}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:59:34Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:59:34Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:59:34Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:59:34Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:59:34Z"}]
    message: "Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected"
    reason: "UnexpectedAdmissionError"
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:59:34Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "ContainerStatusUnknown", "message": "The container could not be located when the pod was terminated", "startedAt": null, "finishedAt": null}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: assigned, time: '2026-12-31T22:59:34Z'}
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
        It was not retried in place: its node is in quarantine.
      node: node-4
      pod: default/armada-gang-stop-unlaunched-a-0 54e13535-9296-44e5-820e-56dc3186e387
    kind: failed
    time: '2026-12-31T22:59:34.813469Z'
  finalizer: false
  successor: null
