pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-rerun-0"
    namespace: "default"
    uid: "a0984ed4-1a1c-4193-8d57-082f1002504a"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:18Z"
    labels: {"armada_job_id": "rerun", "armada_job_run_id": "00000000-0000-0001-0000-00000000001a", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-26T21:07:20.663462Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/lineage: '{"trail":{"attempts":[{"node":"node-2","time":"2026-12-26T21:07:15Z","rule":"rerun","message":"container main ended with code 9: Error"}],"omitted":0},"series":{"since":"2026-12-26T21:07:16.914252Z","retries":1,"appRan":true},"reported":"Running"}'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"replace","tally":{"restarts":0,"uncounted":0}},"pod":"a0984ed4-1a1c-4193-8d57-082f1002504a","at":"2026-12-26T21:07:21.14349Z","due":"2026-12-26T21:07:21.503939Z","ended":"2026-12-26T21:07:20Z","rule":"rerun","blame":"Cluster","ran":"App","summary":"container main ended with code 9: Error","message":"Container main failed with exit code 9 because Error:\n\nVerdict: RetryInPlace, by the configured rule rerun. Blame: Cluster.\nRan: App (the status of container main shows a start).","node":"node-2","containers":[{"name":"main","exitCode":9,"reason":"Error","message":""}],"debug":"{\"node\":{\"conditions\":[{\"message\":\"kubelet is posting ready status\",\"reason\":\"KubeletReady\",\"status\":\"True\",\"type\":\"Ready\"}],\"exists\":true,\"name\":\"node-2\",\"ready\":\"True\",\"readyReason\":\"KubeletReady\",\"unschedulable\":false},\"pod\":{\"containers\":[{\"exitCode\":9,\"name\":\"main\",\"reason\":\"Error\",\"runSeconds\":1,\"state\":\"terminated\"}],\"events\":[{\"from\":\"kubelet\",\"message\":\"Started container main\",\"reason\":\"Started\",\"timestamp\":\"2026-12-26T21:07:19Z\",\"type\":\"Normal\"}],\"phase\":\"Failed\",\"restartPolicy\":\"Never\"},\"schemaVersion\":1,\"trigger\":\"podFailed\"}"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "rerun"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:20Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:19Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:20Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:20Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:19Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:19Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 9, "reason": "Error", "startedAt": "2026-12-26T21:07:19Z", "finishedAt": "2026-12-26T21:07:20Z", "containerID": "containerd://a0984ed41a1c41938d57082f1002504a00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://a0984ed41a1c41938d57082f1002504a00000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor:
    reported: Running
    series: {appRan: true, retries: 2, since: '2026-12-26T21:07:16.914252Z'}
    trail:
      attempts:
      - {message: 'container main ended with code 9: Error', node: node-2, rule: rerun, time: '2026-12-26T21:07:15Z'}
      - {message: 'container main ended with code 9: Error', node: node-2, rule: rerun, time: '2026-12-26T21:07:20Z'}
      omitted: 0
