pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-hand-back-0"
    namespace: "default"
    uid: "0427a85f-3874-4284-9b59-f7881df4a3a7"
    generation: 1
    creationTimestamp: "2026-12-31T22:57:50Z"
    labels: {"armada_job_id": "hand-back", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-00000000000b", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'hand-back'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/verdict: '{"fate":{"kind":"handBack","attempted":true},"pod":"0427a85f-3874-4284-9b59-f7881df4a3a7","at":"2026-12-31T22:57:51.529447Z","due":"2026-12-31T22:57:51.529447Z","ended":"2026-12-31T22:57:51.529447Z","rule":"device-allocation-failed","blame":"Node","ran":"Nothing","summary":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n\nVerdict: Hand back to the scheduler, by the built-in rule device-allocation-failed. Blame: Node.\nRan: Nothing (the kubelet refused the pod).\nEvidence: no pod like it has lately tried another node; that does not show whose fault it is.\nThe node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.","node":"node-3","category":"node-fault","subcategory":"device-allocation-failed"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "hand-back"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "hand-back"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi", "nvidia.com/gpu": "1"}, "requests": {"cpu": "50m", "memory": "64Mi", "nvidia.com/gpu": "1"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-3"}, "nodeName": "node-3", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:50Z"}]
    message: "Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected"
    reason: "UnexpectedAdmissionError"
    startTime: "2026-12-31T22:57:51Z"
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: assigned, time: '2026-12-31T22:57:50Z'}
  - category: [node-fault, device-allocation-failed]
    error:
      debug: ''
      message: |-
        Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected

        Verdict: Hand back to the scheduler, by the built-in rule device-allocation-failed. Blame: Node.
        Ran: Nothing (the kubelet refused the pod).
        Evidence: no pod like it has lately tried another node; that does not show whose fault it is.
        The node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.
      pod: default/armada-hand-back-0 0427a85f-3874-4284-9b59-f7881df4a3a7
    kind: returned
    time: '2026-12-31T22:57:51.529447Z'
  finalizer: false
  successor:
    trail:
      attempts:
      - {blamesNode: true, message: 'pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected', node: node-3, rule: device-allocation-failed, time: '2026-12-31T22:57:51.529447Z'}
      omitted: 0
