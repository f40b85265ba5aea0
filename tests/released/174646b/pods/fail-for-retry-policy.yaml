pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-fail-for-retry-policy-0"
    namespace: "default"
    uid: "c8f03303-9568-4eae-afb6-3b62874d0d77"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:11Z"
    labels: {"armada_job_id": "fail-for-retry-policy", "armada_job_run_id": "00000000-0000-0001-0000-000000000006", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"failForRetryPolicy"},"pod":"c8f03303-9568-4eae-afb6-3b62874d0d77","at":"2026-12-26T21:07:14.239169Z","due":"2026-12-26T21:07:14.239169Z","ended":"2026-12-26T21:07:13Z","rule":"errorCategories.transient","blame":"Job","ran":"App","summary":"container main ended with code 7: Error","message":"Container main failed with exit code 7 because Error:\n\nVerdict: Fail, by the configured category errorCategories.transient. Blame: Job.\nRan: App (the status of container main shows a start).\nThe scheduler''s retry policy decides whether the job runs again.","node":"node-2","category":"transient","subcategory":"network","containers":[{"name":"main","exitCode":7,"reason":"Error","message":""}],"debug":"{\"node\":{\"conditions\":[{\"message\":\"kubelet is posting ready status\",\"reason\":\"KubeletReady\",\"status\":\"True\",\"type\":\"Ready\"}],\"exists\":true,\"name\":\"node-2\",\"ready\":\"True\",\"readyReason\":\"KubeletReady\",\"unschedulable\":false},\"pod\":{\"containers\":[{\"exitCode\":7,\"name\":\"main\",\"reason\":\"Error\",\"runSeconds\":1,\"state\":\"terminated\"}],\"events\":[{\"from\":\"kubelet\",\"message\":\"Started container main\",\"reason\":\"Started\",\"timestamp\":\"2026-12-26T21:07:12Z\",\"type\":\"Normal\"}],\"phase\":\"Failed\",\"restartPolicy\":\"Never\"},\"schemaVersion\":1,\"trigger\":\"podFailed\"}"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep 1; exit 7"], "env": [{"name": "ARMADA_JOB_ID", "value": "fail-for-retry-policy"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:12Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 7, "reason": "Error", "startedAt": "2026-12-26T21:07:12Z", "finishedAt": "2026-12-26T21:07:13Z", "containerID": "containerd://c8f0330395684eaeafb63b62874d0d7700000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://c8f0330395684eaeafb63b62874d0d7700000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 3
  events:
  - {kind: assigned, time: '2026-12-26T21:07:11Z'}
  - {kind: running, time: '2026-12-26T21:07:12Z'}
  - kind: failed
    time: '2026-12-26T21:07:13Z'
    category: [transient, network]
    error:
      cause: 0
      containers:
      - {cause: 0, exitCode: 7, message: '', name: main, reason: Error}
      debug: '{"node":{"conditions":[{"message":"kubelet is posting ready status","reason":"KubeletReady","status":"True","type":"Ready"}],"exists":true,"name":"node-2","ready":"True","readyReason":"KubeletReady","unschedulable":false},"pod":{"containers":[{"exitCode":7,"name":"main","reason":"Error","runSeconds":1,"state":"terminated"}],"events":[{"from":"kubelet","message":"Started container main","reason":"Started","timestamp":"2026-12-26T21:07:12Z","type":"Normal"}],"phase":"Failed","restartPolicy":"Never"},"schemaVersion":1,"trigger":"podFailed"}'
      message: |-
        Container main failed with exit code 7 because Error:

        Verdict: Fail, by the configured category errorCategories.transient. Blame: Job.
        Ran: App (the status of container main shows a start).
        The scheduler's retry policy decides whether the job runs again.
      node: node-2
      pod: default/armada-fail-for-retry-policy-0 c8f03303-9568-4eae-afb6-3b62874d0d77
  finalizer: false
  successor: null
