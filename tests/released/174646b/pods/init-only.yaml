pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-init-only-0"
    namespace: "default"
    uid: "d724ad2c-3bc7-4f16-a6c7-d599c014ca7d"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:13Z"
    labels: {"armada_job_id": "init-only", "armada_job_run_id": "00000000-0000-0001-0000-00000000001e", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/ran: 'InitOnly'
      slipway/verdict: '{"fate":{"kind":"fail"},"pod":"d724ad2c-3bc7-4f16-a6c7-d599c014ca7d","at":"2026-12-26T21:07:17.485731Z","due":"2026-12-26T21:07:17.485731Z","ended":"2026-12-26T21:07:16Z","rule":"default","blame":"Job","ran":"InitOnly","summary":"container main ended with code 128: StartError: nvidia-container-cli: initialization error: nvml error: driver/library version mismatch: unknown","message":"Container main failed with exit code 128 because StartError: nvidia-container-cli: initialization error: nvml error: driver/library version mismatch: unknown\n\nVerdict: Fail, as no rule retries this. Blame: Job.\nRan: InitOnly (the status of container setup shows a start).\nRead the log of the container that failed.","node":"node-2","containers":[{"name":"main","exitCode":128,"reason":"StartError","message":"nvidia-container-cli: initialization error: nvml error: driver/library version mismatch: unknown"},{"name":"setup","exitCode":0,"reason":"Completed","message":""}],"debug":"{\"node\":{\"conditions\":[{\"message\":\"kubelet is posting ready status\",\"reason\":\"KubeletReady\",\"status\":\"True\",\"type\":\"Ready\"}],\"exists\":true,\"name\":\"node-2\",\"ready\":\"True\",\"readyReason\":\"KubeletReady\",\"unschedulable\":false},\"pod\":{\"containers\":[{\"exitCode\":128,\"name\":\"main\",\"reason\":\"StartError\",\"state\":\"terminated\"}],\"events\":[{\"from\":\"kubelet\",\"message\":\"Error: nvidia-container-cli: initialization error: nvml error: driver/library version mismatch: unknown\",\"reason\":\"Failed\",\"timestamp\":\"2026-12-26T21:07:16Z\",\"type\":\"Warning\"}],\"initContainers\":[{\"exitCode\":0,\"name\":\"setup\",\"reason\":\"Completed\",\"runSeconds\":2,\"state\":\"terminated\"}],\"phase\":\"Failed\",\"restartPolicy\":\"Never\"},\"schemaVersion\":1,\"trigger\":\"podFailed\"}"}'
  spec: {"initContainers": [{"name": "setup", "image": "busybox", "command": ["sh", "-c", "exit 0"], "env": [{"name": "ARMADA_JOB_ID", "value": "init-only"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "init-only"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:13Z"
    initContainerStatuses: [{"name": "setup", "state": {"terminated": {"exitCode": 0, "reason": "Completed", "startedAt": "2026-12-26T21:07:14Z", "finishedAt": "2026-12-26T21:07:16Z", "containerID": "containerd://d724ad2c3bc74f16a6c7d599c014ca7d00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://d724ad2c3bc74f16a6c7d599c014ca7d00000000000000000000000000000000", "started": false}]
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 128, "reason": "StartError", "message": "nvidia-container-cli: initialization error: nvml error: driver/library version mismatch: unknown", "startedAt": "1970-01-01T00:00:00Z", "finishedAt": "2026-12-26T21:07:16Z", "containerID": "containerd://d724ad2c3bc74f16a6c7d599c014ca7d00000000000000000000000000000001"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://d724ad2c3bc74f16a6c7d599c014ca7d00000000000000000000000000000001", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: assigned, time: '2026-12-26T21:07:13Z'}
  - kind: failed
    time: '2026-12-26T21:07:16Z'
    category: ['', '']
    error:
      cause: 0
      containers:
      - {cause: 0, exitCode: 128, message: 'nvidia-container-cli: initialization error: nvml error: driver/library version mismatch: unknown', name: main, reason: StartError}
      - {cause: 0, exitCode: 0, message: '', name: setup, reason: Completed}
      debug: '{"node":{"conditions":[{"message":"kubelet is posting ready status","reason":"KubeletReady","status":"True","type":"Ready"}],"exists":true,"name":"node-2","ready":"True","readyReason":"KubeletReady","unschedulable":false},"pod":{"containers":[{"exitCode":128,"name":"main","reason":"StartError","state":"terminated"}],"events":[{"from":"kubelet","message":"Error: nvidia-container-cli: initialization error: nvml error: driver/library version mismatch: unknown","reason":"Failed","timestamp":"2026-12-26T21:07:16Z","type":"Warning"}],"initContainers":[{"exitCode":0,"name":"setup","reason":"Completed","runSeconds":2,"state":"terminated"}],"phase":"Failed","restartPolicy":"Never"},"schemaVersion":1,"trigger":"podFailed"}'
      message: |-
        Container main failed with exit code 128 because StartError: nvidia-container-cli: initialization error: nvml error: driver/library version mismatch: unknown

        Verdict: Fail, as no rule retries this. Blame: Job.
        Ran: InitOnly (the status of container setup shows a start).
        Read the log of the container that failed.
      node: node-2
      pod: default/armada-init-only-0 d724ad2c-3bc7-4f16-a6c7-d599c014ca7d
  finalizer: false
  successor: null
