pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-fail-out-of-memory-0"
    namespace: "default"
    uid: "410e1c17-e25f-4099-b8eb-17cd3bf3a5d3"
    generation: 1
    creationTimestamp: "2026-12-31T22:57:49Z"
    labels: {"armada_job_id": "fail-out-of-memory", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000004", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-31T22:57:50.930331Z'
      armada_jobset_id: 'fail-out-of-memory'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"fail"},"pod":"410e1c17-e25f-4099-b8eb-17cd3bf3a5d3","at":"2026-12-31T22:57:56.816565Z","due":"2026-12-31T22:57:56.816565Z","ended":"2026-12-31T22:57:55Z","rule":"default","blame":"Job","ran":"App","summary":"container main ended with code 137: OOMKilled: step 1200 of 9000","message":"Container main failed with exit code 137 because OOMKilled: step 1200 of 9000\n\nVerdict: Fail, as no rule retries this. Blame: Job.\nRan: App (the status of container main shows a start).\nA container ran out of memory. Raise its limit.","node":"node-4","category":"oom","subcategory":"default","cause":"OutOfMemory","containers":[{"name":"main","exitCode":137,"reason":"OOMKilled","message":"step 1200 of 9000"}]}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "fail-out-of-memory"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "fail-out-of-memory"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-4"}, "nodeName": "node-4", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:50Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:49Z"}, {"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:50Z"}, {"type": "ContainersReady", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:50Z"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:49Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:49Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "OOMKilled", "message": "step 1200 of 9000", "startedAt": "2026-12-31T22:57:55Z", "finishedAt": "2026-12-31T22:57:55Z"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": ""}]
    qosClass: "Guaranteed"
then:
  count: 1
  events:
  - category: [oom, default]
    error:
      cause: 2
      containers:
      - {cause: 2, exitCode: 137, message: step 1200 of 9000, name: main, reason: OOMKilled}
      debug: ''
      message: |-
        Container main failed with exit code 137 because OOMKilled: step 1200 of 9000

        Verdict: Fail, as no rule retries this. Blame: Job.
        Ran: App (the status of container main shows a start).
        A container ran out of memory. Raise its limit.
      node: node-4
      pod: default/armada-fail-out-of-memory-0 410e1c17-e25f-4099-b8eb-17cd3bf3a5d3
    kind: failed
    time: '2026-12-31T22:57:55Z'
  finalizer: false
  successor: null
