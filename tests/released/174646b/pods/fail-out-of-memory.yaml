pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-fail-out-of-memory-0"
    namespace: "default"
    uid: "82378cb9-abe0-4512-ae0d-5ada98ee8ded"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:12Z"
    labels: {"armada_job_id": "fail-out-of-memory", "armada_job_run_id": "00000000-0000-0001-0000-000000000008", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-26T21:07:14.993004Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"fail"},"pod":"82378cb9-abe0-4512-ae0d-5ada98ee8ded","at":"2026-12-26T21:07:18.116802Z","due":"2026-12-26T21:07:18.116802Z","ended":"2026-12-26T21:07:17Z","rule":"default","blame":"Job","ran":"App","summary":"container main ended with code 137: OOMKilled: cannot allocate \"tensor\"\\nin step 7 – größe","message":"Container main failed with exit code 137 because OOMKilled: cannot allocate \"tensor\"\nin step 7 – größe\n\nAsk for more memory.\n\nVerdict: Fail, as no rule retries this. Blame: Job.\nRan: App (the status of container main shows a start).\nA container ran out of memory. Raise its limit.","node":"node-2","category":"memory","subcategory":"limit","cause":"OutOfMemory","containers":[{"name":"main","exitCode":137,"reason":"OOMKilled","message":"cannot allocate \"tensor\"\nin step 7 – größe"}]}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "fail-out-of-memory"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}, {"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "ContainersReady", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:12Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "OOMKilled", "message": "cannot allocate \"tensor\"\nin step 7 – größe", "startedAt": "2026-12-26T21:07:12Z", "finishedAt": "2026-12-26T21:07:17Z", "containerID": "containerd://82378cb9abe04512ae0d5ada98ee8ded00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://82378cb9abe04512ae0d5ada98ee8ded00000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 1
  events:
  - kind: failed
    time: '2026-12-26T21:07:17Z'
    category: [memory, limit]
    error:
      cause: 2
      containers:
      - cause: 2
        exitCode: 137
        message: |-
          cannot allocate "tensor"
          in step 7 – größe
        name: main
        reason: OOMKilled
      debug: ''
      message: |-
        Container main failed with exit code 137 because OOMKilled: cannot allocate "tensor"
        in step 7 – größe

        Ask for more memory.

        Verdict: Fail, as no rule retries this. Blame: Job.
        Ran: App (the status of container main shows a start).
        A container ran out of memory. Raise its limit.
      node: node-2
      pod: default/armada-fail-out-of-memory-0 82378cb9-abe0-4512-ae0d-5ada98ee8ded
  finalizer: false
  successor: null
