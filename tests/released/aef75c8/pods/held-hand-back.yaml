pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-held-hand-back-0"
    namespace: "default"
    uid: "1d13f3da-40f4-42cb-8070-3f6bd51e04a8"
    generation: 1
    creationTimestamp: "2026-12-31T22:58:23Z"
    labels: {"armada_job_id": "held-hand-back", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000045", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    finalizers: ["slipway.armadaproject.io/hold"]
    annotations:
      armada_jobset_id: 'held-hand-back'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/verdict: '{"fate":{"kind":"handBack","attempted":true},"pod":"1d13f3da-40f4-42cb-8070-3f6bd51e04a8","at":"2026-12-31T22:58:24.324069Z","due":"2026-12-31T22:58:24.324069Z","ended":"2026-12-31T22:58:24.324069Z","rule":"device-allocation-failed","blame":"Node","ran":"Nothing","summary":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n\nVerdict: Hand back to the scheduler, by the built-in rule device-allocation-failed. Blame: Node.\nRan: Nothing (the kubelet refused the pod).\nEvidence: lately pods with the same settings started on 3 other nodes; this node is at fault.\nThe node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.","node":"node-3","category":"node-fault","subcategory":"device-allocation-failed"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "held-hand-back"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "held-hand-back"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-3"}, "nodeName": "node-3", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:23Z"}]
    message: "Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected"
    reason: "UnexpectedAdmissionError"
    startTime: "2026-12-31T22:58:24Z"
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: assigned, time: '2026-12-31T22:58:23Z'}
  - category: [node-fault, device-allocation-failed]
    error:
      debug: ''
      message: |-
        Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected

        Verdict: Hand back to the scheduler, by the built-in rule device-allocation-failed. Blame: Node.
        Ran: Nothing (the kubelet refused the pod).
        Evidence: lately pods with the same settings started on 3 other nodes; this node is at fault.
        The node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.
      pod: default/armada-held-hand-back-0 1d13f3da-40f4-42cb-8070-3f6bd51e04a8
    kind: returned
    time: '2026-12-31T22:58:24.324069Z'
  finalizer: false
  successor:
    trail:
      attempts:
      - {blamesNode: true, message: 'pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected', node: node-3, rule: device-allocation-failed, time: '2026-12-31T22:58:24.324069Z'}
      omitted: 0
