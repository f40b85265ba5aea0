pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-replace-0"
    namespace: "default"
    uid: "8bc0a23b-1400-41c1-a350-1db46661d06e"
    generation: 1
    creationTimestamp: "2026-12-31T22:57:52Z"
    labels: {"armada_job_id": "replace", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000014", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'replace'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/failure-policy: 'maxRestarts: 2'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"replace","tally":{"restarts":1,"uncounted":0}},"pod":"8bc0a23b-1400-41c1-a350-1db46661d06e","at":"2026-12-31T22:57:54.313641Z","due":"2026-12-31T22:57:58.56657Z","ended":"2026-12-31T22:57:52Z","rule":"failure-policy.maxRestarts","blame":"Job","ran":"App","summary":"container main ended with code 1: Error","message":"Container main failed with exit code 1 because Error:\n\nVerdict: RetryInPlace, by the job''s failure-policy.maxRestarts. Blame: Job.\nRan: App (the status of container main shows a start).\nThis is restart 1 of 2.","node":"node-2","category":"user-error","subcategory":"failure-policy.maxRestarts","containers":[{"name":"main","exitCode":1,"reason":"Error","message":""}]}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "replace"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "replace"}, {"name": "SLIPWAY_RESTART_ATTEMPT", "value": "0"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:52Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:52Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:52Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:52Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:52Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:52Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 1, "reason": "Error", "startedAt": "2026-12-31T22:57:52Z", "finishedAt": "2026-12-31T22:57:52Z", "containerID": "containerd://8bc0a23b140041c1a3501db46661d06e00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://8bc0a23b140041c1a3501db46661d06e00000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: assigned, time: '2026-12-31T22:57:52Z'}
  - {kind: running, time: '2026-12-31T22:57:52Z'}
  finalizer: false
  successor:
    reported: Running
    tally: {restarts: 1, uncounted: 0}
    trail:
      attempts:
      - {message: 'container main ended with code 1: Error', node: node-2, rule: failure-policy.maxRestarts, time: '2026-12-31T22:57:52Z'}
      omitted: 0
