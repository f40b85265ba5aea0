pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-policy-0"
    namespace: "default"
    uid: "587c5f33-a58c-46b0-9323-d5beb0dc72ec"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:22Z"
    labels: {"armada_job_id": "policy", "armada_job_run_id": "00000000-0000-0001-0000-00000000001f", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-26T21:07:23.409081Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/failure-policy: '{"maxRestarts": 3, "rules": [{"action": "Ignore", "onExitCodes": {"operator": "In", "values": [5]}}]}'
      slipway/format: '1'
      slipway/lineage: '{"trail":{"attempts":[{"node":"node-1","time":"2026-12-26T21:07:15Z","rule":"failure-policy.rules[0]","message":"container main ended with code 5: Error"},{"node":"node-1","time":"2026-12-26T21:07:20Z","rule":"failure-policy.maxRestarts","message":"container main ended with code 1: Error"}],"omitted":0},"tally":{"restarts":1,"uncounted":1},"reported":"Running"}'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"replace","tally":{"restarts":2,"uncounted":1}},"pod":"587c5f33-a58c-46b0-9323-d5beb0dc72ec","at":"2026-12-26T21:07:24.002226Z","due":"2026-12-26T21:07:24.661601Z","ended":"2026-12-26T21:07:23Z","rule":"failure-policy.maxRestarts","blame":"Job","ran":"App","summary":"container main ended with code 1: Error","message":"Container main failed with exit code 1 because Error:\n\nVerdict: RetryInPlace, by the job''s failure-policy.maxRestarts. Blame: Job.\nRan: App (the status of container main shows a start).\nThis is restart 2 of 3.","node":"node-1","containers":[{"name":"main","exitCode":1,"reason":"Error","message":""}],"debug":"{\"node\":{\"conditions\":[{\"message\":\"kubelet is posting ready status\",\"reason\":\"KubeletReady\",\"status\":\"True\",\"type\":\"Ready\"}],\"exists\":true,\"name\":\"node-1\",\"ready\":\"True\",\"readyReason\":\"KubeletReady\",\"unschedulable\":false},\"pod\":{\"containers\":[{\"exitCode\":1,\"name\":\"main\",\"reason\":\"Error\",\"runSeconds\":1,\"state\":\"terminated\"}],\"events\":[{\"from\":\"kubelet\",\"message\":\"Started container main\",\"reason\":\"Started\",\"timestamp\":\"2026-12-26T21:07:22Z\",\"type\":\"Normal\"}],\"phase\":\"Failed\",\"restartPolicy\":\"Never\"},\"schemaVersion\":1,\"trigger\":\"podFailed\"}"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "policy"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}, {"name": "SLIPWAY_RESTART_ATTEMPT", "value": "2"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:23Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:22Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:23Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:23Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:22Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:22Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 1, "reason": "Error", "startedAt": "2026-12-26T21:07:22Z", "finishedAt": "2026-12-26T21:07:23Z", "containerID": "containerd://587c5f33a58c46b09323d5beb0dc72ec00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://587c5f33a58c46b09323d5beb0dc72ec00000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor:
    reported: Running
    tally: {restarts: 2, uncounted: 1}
    trail:
      attempts:
      - {message: 'container main ended with code 5: Error', node: node-1, rule: 'failure-policy.rules[0]', time: '2026-12-26T21:07:15Z'}
      - {message: 'container main ended with code 1: Error', node: node-1, rule: failure-policy.maxRestarts, time: '2026-12-26T21:07:23Z'}
      omitted: 1
