pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-hand-back-reported-0"
    namespace: "default"
    uid: "22e6c07c-8b65-42ac-8f97-4aeb0a653594"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:12Z"
    labels: {"armada_job_id": "hand-back-reported", "armada_job_run_id": "00000000-0000-0001-0000-00000000000f", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Failed: '2026-12-26T21:07:14.434809Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/verdict: '{"fate":{"kind":"handBack","attempted":true},"pod":"22e6c07c-8b65-42ac-8f97-4aeb0a653594","at":"2026-12-26T21:07:13.500872Z","due":"2026-12-26T21:07:13.500872Z","ended":"2026-12-26T21:07:13.500872Z","rule":"device-allocation-failed","blame":"Node","ran":"Nothing","summary":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n\nVerdict: Retry, by the built-in rule device-allocation-failed. Blame: Node.\nRan: Nothing (the kubelet refused the pod).\nThe node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.","node":"node-1","debug":"{\"node\":{\"conditions\":[{\"message\":\"kubelet is posting ready status\",\"reason\":\"KubeletReady\",\"status\":\"True\",\"type\":\"Ready\"}],\"exists\":true,\"name\":\"node-1\",\"ready\":\"True\",\"readyReason\":\"KubeletReady\",\"unschedulable\":false},\"pod\":{\"events\":[{\"from\":\"kubelet\",\"message\":\"Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\",\"reason\":\"UnexpectedAdmissionError\",\"timestamp\":\"2026-12-26T21:07:12Z\",\"type\":\"Warning\"}],\"phase\":\"Failed\",\"reason\":\"UnexpectedAdmissionError\",\"restartPolicy\":\"Never\"},\"schemaVersion\":1,\"trigger\":\"podFailed\"}"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "hand-back-reported"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}]
    message: "Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected"
    reason: "UnexpectedAdmissionError"
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:12Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "ContainerStatusUnknown", "message": "The container could not be located when the pod was terminated", "startedAt": null, "finishedAt": null}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor: null
