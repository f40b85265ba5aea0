pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-fail-for-retry-policy-0"
    namespace: "default"
    uid: "1e5e1191-03ed-4727-82f2-26f33132b294"
    generation: 1
    creationTimestamp: "2026-12-31T22:57:50Z"
    labels: {"armada_job_id": "fail-for-retry-policy", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-00000000000a", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'fail-for-retry-policy'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"failForRetryPolicy"},"pod":"1e5e1191-03ed-4727-82f2-26f33132b294","at":"2026-12-31T22:57:51.598782Z","due":"2026-12-31T22:57:51.598782Z","ended":"2026-12-31T22:57:51Z","rule":"errorCategories.transient","blame":"Job","ran":"App","summary":"container main ended with code 7: Error","message":"Container main failed with exit code 7 because Error:\n\nVerdict: Fail, by the configured category errorCategories.transient. Blame: Job.\nRan: App (the status of container main shows a start).\nThe scheduler''s retry policy decides whether the job runs again.","node":"node-2","category":"transient","subcategory":"network","containers":[{"name":"main","exitCode":7,"reason":"Error","message":""}]}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "exit 7"], "env": [{"name": "ARMADA_JOB_ID", "value": "fail-for-retry-policy"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "fail-for-retry-policy"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:50Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:50Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:50Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 7, "reason": "Error", "startedAt": "2026-12-31T22:57:50Z", "finishedAt": "2026-12-31T22:57:51Z", "containerID": "containerd://1e5e119103ed472782f226f33132b29400000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://1e5e119103ed472782f226f33132b29400000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 3
  events:
  - {kind: assigned, time: '2026-12-31T22:57:50Z'}
  - {kind: running, time: '2026-12-31T22:57:50Z'}
  - category: [transient, network]
    error:
      cause: 0
      containers:
      - {cause: 0, exitCode: 7, message: '', name: main, reason: Error}
      debug: ''
      message: |-
        Container main failed with exit code 7 because Error:

        Verdict: Fail, by the configured category errorCategories.transient. Blame: Job.
        Ran: App (the status of container main shows a start).
        The scheduler's retry policy decides whether the job runs again.
      node: node-2
      pod: default/armada-fail-for-retry-policy-0 1e5e1191-03ed-4727-82f2-26f33132b294
    kind: failed
    time: '2026-12-31T22:57:51Z'
  finalizer: false
  successor: null
