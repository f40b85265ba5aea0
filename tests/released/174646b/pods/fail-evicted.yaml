pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-fail-evicted-0"
    namespace: "default"
    uid: "d20ac09e-accd-4801-bf75-44d48159f58d"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:12Z"
    labels: {"armada_job_id": "fail-evicted", "armada_job_run_id": "00000000-0000-0001-0000-000000000009", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-26T21:07:14.78473Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"fail"},"pod":"d20ac09e-accd-4801-bf75-44d48159f58d","at":"2026-12-26T21:07:18.276311Z","due":"2026-12-26T21:07:18.276311Z","ended":"2026-12-26T21:07:17Z","rule":"default","blame":"Job","ran":"App","summary":"pod: Evicted: Pod ephemeral local storage usage exceeds the total limit of containers 1Gi.","message":"Pod ephemeral local storage usage exceeds the total limit of containers 1Gi.\n\nVerdict: Fail, as no rule retries this. Blame: Job.\nRan: App (the status of container main shows a start).\nThe pod was stopped from outside, and may have done work. If that is safe to repeat, say so in the annotation slipway/failure-policy.","node":"node-1","cause":"Evicted","containers":[{"name":"main","exitCode":137,"reason":"Error","message":""}]}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "fail-evicted"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}, {"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "ContainersReady", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}]
    message: "Pod ephemeral local storage usage exceeds the total limit of containers 1Gi."
    reason: "Evicted"
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:12Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "Error", "startedAt": "2026-12-26T21:07:12Z", "finishedAt": "2026-12-26T21:07:17Z", "containerID": "containerd://d20ac09eaccd4801bf7544d48159f58d00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://d20ac09eaccd4801bf7544d48159f58d00000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 1
  events:
  - kind: failed
    time: '2026-12-26T21:07:17Z'
    category: ['', '']
    error:
      cause: 1
      containers:
      - {cause: 0, exitCode: 137, message: '', name: main, reason: Error}
      debug: ''
      message: |-
        Pod ephemeral local storage usage exceeds the total limit of containers 1Gi.

        Verdict: Fail, as no rule retries this. Blame: Job.
        Ran: App (the status of container main shows a start).
        The pod was stopped from outside, and may have done work. If that is safe to repeat, say so in the annotation slipway/failure-policy.
      node: node-1
      pod: default/armada-fail-evicted-0 d20ac09e-accd-4801-bf75-44d48159f58d
  finalizer: false
  successor: null
