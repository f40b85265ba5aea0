pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-fail-0"
    namespace: "default"
    uid: "9b80638e-d609-40d6-a518-2191b77f9ae8"
    generation: 1
    creationTimestamp: "2026-12-31T22:57:49Z"
    labels: {"armada_job_id": "fail", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000008", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'fail'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"fail"},"pod":"9b80638e-d609-40d6-a518-2191b77f9ae8","at":"2026-12-31T22:57:51.359706Z","due":"2026-12-31T22:57:51.359706Z","ended":"2026-12-31T22:57:51Z","rule":"default","blame":"Job","ran":"App","summary":"container main ended with code 3: Error","message":"Container main failed with exit code 3 because Error:\n\nVerdict: Fail, as no rule retries this. Blame: Job.\nRan: App (the status of container main shows a start).\nRead the log of the container that failed.","node":"node-4","category":"user-error","subcategory":"default","containers":[{"name":"main","exitCode":3,"reason":"Error","message":""}]}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "exit 3"], "env": [{"name": "ARMADA_JOB_ID", "value": "fail"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "fail"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-4"}, "nodeName": "node-4", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:50Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:50Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:50Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 3, "reason": "Error", "startedAt": "2026-12-31T22:57:50Z", "finishedAt": "2026-12-31T22:57:51Z", "containerID": "containerd://9b80638ed60940d6a5182191b77f9ae800000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://9b80638ed60940d6a5182191b77f9ae800000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 3
  events:
  - {kind: assigned, time: '2026-12-31T22:57:49Z'}
  - {kind: running, time: '2026-12-31T22:57:50Z'}
  - category: [user-error, default]
    error:
      cause: 0
      containers:
      - {cause: 0, exitCode: 3, message: '', name: main, reason: Error}
      debug: ''
      message: |-
        Container main failed with exit code 3 because Error:

        Verdict: Fail, as no rule retries this. Blame: Job.
        Ran: App (the status of container main shows a start).
        Read the log of the container that failed.
      node: node-4
      pod: default/armada-fail-0 9b80638e-d609-40d6-a518-2191b77f9ae8
    kind: failed
    time: '2026-12-31T22:57:51Z'
  finalizer: false
  successor: null
