pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-fail-a-0"
    namespace: "default"
    uid: "2fc6cb71-4343-4fa6-abb2-d0fae93b936d"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:13Z"
    labels: {"armada_job_id": "gang-fail-a", "armada_job_run_id": "00000000-0000-0001-0000-000000000026", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-fail'
      armadaproject.io/pool: 'default'
      slipway/failure-policy: '{"maxRestarts": 2, "rules": [{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [42]}}]}'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"failGang"},"pod":"2fc6cb71-4343-4fa6-abb2-d0fae93b936d","at":"2026-12-26T21:07:18.251427Z","due":"2026-12-26T21:07:18.251427Z","ended":"2026-12-26T21:07:17Z","rule":"failure-policy.rules[0]","blame":"Job","ran":"App","summary":"container main ended with code 42: Error","message":"Container main failed with exit code 42 because Error:\n\nVerdict: Fail, by the job''s failure-policy.rules[0]. Blame: Job.\nRan: App (the status of container main shows a start).\nThe job''s failure policy says FailJob.","node":"node-2","category":"job-policy","subcategory":"fail-job","containers":[{"name":"main","exitCode":42,"reason":"Error","message":""}]}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep 2; exit 42"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-fail-a"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}, {"name": "ARMADA_GANG_ID", "value": "gang-fail"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}, {"name": "SLIPWAY_RESTART_ATTEMPT", "value": "0"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:17Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:15Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:17Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:17Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:15Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:15Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 42, "reason": "Error", "startedAt": "2026-12-26T21:07:15Z", "finishedAt": "2026-12-26T21:07:17Z", "containerID": "containerd://2fc6cb7143434fa6abb2d0fae93b936d00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://2fc6cb7143434fa6abb2d0fae93b936d00000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 3
  events:
  - {kind: assigned, time: '2026-12-26T21:07:13Z'}
  - {kind: running, time: '2026-12-26T21:07:15Z'}
  - kind: failed
    time: '2026-12-26T21:07:17Z'
    category: [job-policy, fail-job]
    error:
      cause: 0
      containers:
      - {cause: 0, exitCode: 42, message: '', name: main, reason: Error}
      debug: ''
      message: |-
        Container main failed with exit code 42 because Error:

        Verdict: Fail, by the job's failure-policy.rules[0]. Blame: Job.
        Ran: App (the status of container main shows a start).
        The job's failure policy says FailJob.
      node: node-2
      pod: default/armada-gang-fail-a-0 2fc6cb71-4343-4fa6-abb2-d0fae93b936d
  finalizer: false
  successor: null
