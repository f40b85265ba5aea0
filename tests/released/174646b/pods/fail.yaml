pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-fail-0"
    namespace: "default"
    uid: "cc45aef4-66b6-4f30-b72c-f642c44862b0"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:11Z"
    labels: {"armada_job_id": "fail", "armada_job_run_id": "00000000-0000-0001-0000-000000000003", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"fail"},"pod":"cc45aef4-66b6-4f30-b72c-f642c44862b0","at":"2026-12-26T21:07:14.091125Z","due":"2026-12-26T21:07:14.091125Z","ended":"2026-12-26T21:07:13Z","rule":"default","blame":"Job","ran":"App","summary":"container main ended with code 3: Error","message":"Container main failed with exit code 3 because Error:\n\nVerdict: Fail, as no rule retries this. Blame: Job.\nRan: App (the status of container main shows a start).\nRead the log of the container that failed.","node":"node-1","containers":[{"name":"main","exitCode":3,"reason":"Error","message":""}]}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep 1; exit 3"], "env": [{"name": "ARMADA_JOB_ID", "value": "fail"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:11Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:11Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:11Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 3, "reason": "Error", "startedAt": "2026-12-26T21:07:12Z", "finishedAt": "2026-12-26T21:07:13Z", "containerID": "containerd://cc45aef466b64f30b72cf642c44862b000000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://cc45aef466b64f30b72cf642c44862b000000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 3
  events:
  - {kind: assigned, time: '2026-12-26T21:07:11Z'}
  - {kind: running, time: '2026-12-26T21:07:12Z'}
  - kind: failed
    time: '2026-12-26T21:07:13Z'
    category: ['', '']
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
      node: node-1
      pod: default/armada-fail-0 cc45aef4-66b6-4f30-b72c-f642c44862b0
  finalizer: false
  successor: null
