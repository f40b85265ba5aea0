pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-hand-back-reported-0"
    namespace: "default"
    uid: "6591d229-4283-4f25-a765-05a8bb1ddc70"
    generation: 1
    creationTimestamp: "2026-12-31T22:57:50Z"
    labels: {"armada_job_id": "hand-back-reported", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-00000000000c", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Failed: '2026-12-31T22:57:52.59092Z'
      armada_jobset_id: 'hand-back-reported'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/verdict: '{"fate":{"kind":"handBack","attempted":true},"pod":"6591d229-4283-4f25-a765-05a8bb1ddc70","at":"2026-12-31T22:57:51.549514Z","due":"2026-12-31T22:57:51.549514Z","ended":"2026-12-31T22:57:51.549514Z","rule":"device-allocation-failed","blame":"Cluster","ran":"Nothing","summary":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n\nVerdict: Hand back to the scheduler, by the built-in rule device-allocation-failed. Blame: Cluster.\nRan: Nothing (the kubelet refused the pod).\nEvidence: lately pods with the same settings started on no other node, and they failed to start on 2 other nodes; that is too many for the nodes to be at fault.\nThe node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.","node":"node-4","category":"cluster-fault","subcategory":"device-allocation-failed"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "hand-back-reported"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "hand-back-reported"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi", "nvidia.com/gpu": "1"}, "requests": {"cpu": "50m", "memory": "64Mi", "nvidia.com/gpu": "1"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-4"}, "nodeName": "node-4", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z"}]
    message: "Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected"
    reason: "UnexpectedAdmissionError"
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:51Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "ContainerStatusUnknown", "message": "The container could not be located when the pod was terminated", "startedAt": null, "finishedAt": null}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor: null
