pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-restart-a-0"
    namespace: "default"
    uid: "67e66afa-42c1-40fe-98f4-dc3a154fff68"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:13Z"
    labels: {"armada_job_id": "gang-restart-a", "armada_job_run_id": "00000000-0000-0001-0000-000000000020", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-26T21:07:16.564001Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-restart'
      armadaproject.io/pool: 'default'
      slipway/failure-policy: '{"maxRestarts": 2, "rules": [{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [42]}}]}'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"restart","tally":{"restarts":1,"uncounted":0}},"pod":"67e66afa-42c1-40fe-98f4-dc3a154fff68","at":"2026-12-26T21:07:18.846975Z","due":"2026-12-26T21:07:19.015285Z","ended":"2026-12-26T21:07:16Z","rule":"failure-policy.maxRestarts","blame":"Job","ran":"App","summary":"container main ended with code 1: Error","message":"Container main failed with exit code 1 because Error:\n\nVerdict: RetryInPlace, by the job''s failure-policy.maxRestarts. Blame: Job.\nRan: App (the status of container main shows a start).\nThis is restart 1 of 2.","node":"node-2","containers":[{"name":"main","exitCode":1,"reason":"Error","message":""}],"debug":"{\"node\":{\"conditions\":[{\"message\":\"kubelet is posting ready status\",\"reason\":\"KubeletReady\",\"status\":\"True\",\"type\":\"Ready\"}],\"exists\":true,\"name\":\"node-2\",\"ready\":\"True\",\"readyReason\":\"KubeletReady\",\"unschedulable\":false},\"pod\":{\"containers\":[{\"exitCode\":1,\"name\":\"main\",\"reason\":\"Error\",\"runSeconds\":1,\"state\":\"terminated\"}],\"events\":[{\"from\":\"kubelet\",\"message\":\"Started container main\",\"reason\":\"Started\",\"timestamp\":\"2026-12-26T21:07:15Z\",\"type\":\"Normal\"}],\"phase\":\"Failed\",\"restartPolicy\":\"Never\"},\"schemaVersion\":1,\"trigger\":\"podFailed\"}"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-restart-a"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}, {"name": "ARMADA_GANG_ID", "value": "gang-restart"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}, {"name": "SLIPWAY_RESTART_ATTEMPT", "value": "0"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:14Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:14Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:14Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 1, "reason": "Error", "startedAt": "2026-12-26T21:07:15Z", "finishedAt": "2026-12-26T21:07:16Z", "containerID": "containerd://67e66afa42c140fe98f4dc3a154fff6800000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://67e66afa42c140fe98f4dc3a154fff6800000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor:
    reported: Running
    tally: {restarts: 1, uncounted: 0}
    trail:
      attempts:
      - {message: 'container main ended with code 1: Error', node: node-2, rule: failure-policy.maxRestarts, time: '2026-12-26T21:07:16Z'}
      omitted: 0
