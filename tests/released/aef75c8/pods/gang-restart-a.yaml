pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-restart-a-0"
    namespace: "default"
    uid: "4c649728-d9c1-4e90-b300-b649ee4363b6"
    generation: 1
    creationTimestamp: "2026-12-31T22:57:53Z"
    labels: {"armada_job_id": "gang-restart-a", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000029", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'gr'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-restart'
      armadaproject.io/pool: 'default'
      slipway/failure-policy: 'maxRestarts: 2'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"restart","tally":{"restarts":1,"uncounted":0}},"pod":"4c649728-d9c1-4e90-b300-b649ee4363b6","at":"2026-12-31T22:57:57.186489Z","due":"2026-12-31T22:58:01.092739Z","ended":"2026-12-31T22:57:54Z","rule":"failure-policy.maxRestarts","blame":"Job","ran":"App","summary":"container main ended with code 1: Error","message":"Container main failed with exit code 1 because Error:\n\nVerdict: RetryInPlace, by the job''s failure-policy.maxRestarts. Blame: Job.\nRan: App (the status of container main shows a start).\nThis is restart 1 of 2.","node":"node-1","category":"user-error","subcategory":"failure-policy.maxRestarts","containers":[{"name":"main","exitCode":1,"reason":"Error","message":""}]}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-restart-a"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "gr"}, {"name": "ARMADA_GANG_ID", "value": "gang-restart"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}, {"name": "SLIPWAY_RESTART_ATTEMPT", "value": "0"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:54Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:53Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:54Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:54Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:53Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:53Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 1, "reason": "Error", "startedAt": "2026-12-31T22:57:53Z", "finishedAt": "2026-12-31T22:57:54Z", "containerID": "containerd://4c649728d9c14e90b300b649ee4363b600000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://4c649728d9c14e90b300b649ee4363b600000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: assigned, time: '2026-12-31T22:57:53Z'}
  - {kind: running, time: '2026-12-31T22:57:53Z'}
  finalizer: false
  successor:
    reported: Running
    tally: {restarts: 1, uncounted: 0}
    trail:
      attempts:
      - {message: 'container main ended with code 1: Error', node: node-1, rule: failure-policy.maxRestarts, time: '2026-12-31T22:57:54Z'}
      omitted: 0
