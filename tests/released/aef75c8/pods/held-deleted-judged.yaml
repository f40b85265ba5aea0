pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-held-deleted-judged-0"
    namespace: "default"
    uid: "a2c3780a-ab5e-4c5e-b398-9ea7908d048c"
    generation: 2
    creationTimestamp: "2026-12-31T22:58:23Z"
    deletionTimestamp: "2026-12-31T22:58:29Z"
    deletionGracePeriodSeconds: 0
    labels: {"armada_job_id": "held-deleted-judged", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000040", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    finalizers: ["slipway.armadaproject.io/hold"]
    annotations:
      Running: '2026-12-31T22:58:24.475526Z'
      armada_jobset_id: 'held-deleted-judged'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"fail"},"pod":"a2c3780a-ab5e-4c5e-b398-9ea7908d048c","at":"2026-12-31T22:58:32.458866Z","due":"2026-12-31T22:58:32.458866Z","ended":"2026-12-31T22:58:29Z","rule":"default","blame":"Job","ran":"App","summary":"container main ended with code 137: Error","message":"Pod was unexpectedly deleted\nContainer main failed with exit code 137 because Error:\n\nVerdict: Fail, as no rule retries this. Blame: Job.\nRan: App (the status of container main shows a start).\nThe pod was stopped from outside, and may have done work. If that is safe to repeat, say so in the annotation slipway/failure-policy.","node":"node-2","category":"internal","subcategory":"externally-deleted","containers":[{"name":"main","exitCode":137,"reason":"Error","message":""}]}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "held-deleted-judged"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "held-deleted-judged"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:29Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:23Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:29Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:29Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:23Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:58:23Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "Error", "startedAt": "2026-12-31T22:58:23Z", "finishedAt": "2026-12-31T22:58:29Z", "containerID": "containerd://a2c3780aab5e4c5eb3989ea7908d048c00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://a2c3780aab5e4c5eb3989ea7908d048c00000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 1
  events:
  - category: [internal, externally-deleted]
    error:
      cause: 0
      containers:
      - {cause: 0, exitCode: 137, message: '', name: main, reason: Error}
      debug: ''
      message: |-
        Pod was unexpectedly deleted
        Container main failed with exit code 137 because Error:

        Verdict: Fail, as no rule retries this. Blame: Job.
        Ran: App (the status of container main shows a start).
        The pod was stopped from outside, and may have done work. If that is safe to repeat, say so in the annotation slipway/failure-policy.
      node: node-2
      pod: default/armada-held-deleted-judged-0 a2c3780a-ab5e-4c5e-b398-9ea7908d048c
    kind: failed
    time: '2026-12-31T22:58:29Z'
  finalizer: false
  successor: null
