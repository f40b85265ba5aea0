pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-hand-back-0"
    namespace: "default"
    uid: "552d505f-5cf1-4754-8fa3-7fb5f8f41233"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:12Z"
    labels: {"armada_job_id": "hand-back", "armada_job_run_id": "00000000-0000-0001-0000-00000000000e", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/verdict: '{"fate":{"kind":"handBack","attempted":true},"pod":"552d505f-5cf1-4754-8fa3-7fb5f8f41233","at":"2026-12-26T21:07:13.534003Z","due":"2026-12-26T21:07:13.534003Z","ended":"2026-12-26T21:07:13.534003Z","rule":"device-allocation-failed","blame":"Node","ran":"Nothing","summary":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected","message":"Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected\n\nVerdict: Retry, by the built-in rule device-allocation-failed. Blame: Node.\nRan: Nothing (the kubelet refused the pod).\nThe node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.","node":"node-2","debug":"{\"node\":{\"conditions\":[{\"message\":\"kubelet is posting ready status\",\"reason\":\"KubeletReady\",\"status\":\"True\",\"type\":\"Ready\"}],\"exists\":true,\"name\":\"node-2\",\"ready\":\"True\",\"readyReason\":\"KubeletReady\",\"unschedulable\":false},\"pod\":{\"phase\":\"Failed\",\"reason\":\"UnexpectedAdmissionError\",\"restartPolicy\":\"Never\"},\"schemaVersion\":1,\"trigger\":\"podFailed\"}"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "hand-back"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}]
    message: "Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected"
    reason: "UnexpectedAdmissionError"
    startTime: "2026-12-26T21:07:12Z"
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: assigned, time: '2026-12-26T21:07:12Z'}
  - kind: returned
    time: '2026-12-26T21:07:13.534003Z'
    category: ['', '']
    error:
      debug: '{"node":{"conditions":[{"message":"kubelet is posting ready status","reason":"KubeletReady","status":"True","type":"Ready"}],"exists":true,"name":"node-2","ready":"True","readyReason":"KubeletReady","unschedulable":false},"pod":{"phase":"Failed","reason":"UnexpectedAdmissionError","restartPolicy":"Never"},"schemaVersion":1,"trigger":"podFailed"}'
      message: |-
        Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected

        Verdict: Retry, by the built-in rule device-allocation-failed. Blame: Node.
        Ran: Nothing (the kubelet refused the pod).
        The node could not hand over a device, or the CPUs or memory to pin. Check its devices and their plugin.
      pod: default/armada-hand-back-0 552d505f-5cf1-4754-8fa3-7fb5f8f41233
  finalizer: false
  successor:
    trail:
      attempts:
      - {message: 'pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected', node: node-2, rule: device-allocation-failed, time: '2026-12-26T21:07:13.534003Z'}
      omitted: 0
