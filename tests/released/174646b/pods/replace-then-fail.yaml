pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-replace-then-fail-0"
    namespace: "default"
    uid: "44538cfe-d05a-4b28-a30d-1527343b411d"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:25Z"
    labels: {"armada_job_id": "replace-then-fail", "armada_job_run_id": "00000000-0000-0001-0000-000000000005", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-26T21:07:26.349039Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/lineage: '{"trail":{"attempts":[{"node":"node-1","time":"2026-12-26T21:07:13.108999Z","rule":"flaky","message":"pod: Flaky: Pod was rejected: fault number 1"},{"node":"node-1","time":"2026-12-26T21:07:23.950125Z","rule":"flaky","message":"pod: Flaky: Pod was rejected: fault number 4"}],"omitted":2},"series":{"since":"2026-12-26T21:07:13.108999Z","retries":4,"appRan":false},"reported":"Assigned"}'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"fail"},"pod":"44538cfe-d05a-4b28-a30d-1527343b411d","at":"2026-12-26T21:07:27.033748Z","due":"2026-12-26T21:07:27.033748Z","ended":"2026-12-26T21:07:26Z","rule":"default","blame":"Job","ran":"App","summary":"container main ended with code 3: Error","message":"Container main failed with exit code 3 because Error:\n\nVerdict: Fail, as no rule retries this. Blame: Job.\nRan: App (the status of container main shows a start).\nRead the log of the container that failed.\nEarlier attempts on this cluster:\n  1. 2026-12-26T21:07:13.108999Z on node-1 (flaky): pod: Flaky: Pod was rejected: fault number 1\n  ... 2 more\n  4. 2026-12-26T21:07:23.950125Z on node-1 (flaky): pod: Flaky: Pod was rejected: fault number 4","node":"node-1","containers":[{"name":"main","exitCode":3,"reason":"Error","message":""}]}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep 1; exit 3"], "env": [{"name": "ARMADA_JOB_ID", "value": "replace-then-fail"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:26Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:25Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:26Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:26Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:25Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:25Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 3, "reason": "Error", "startedAt": "2026-12-26T21:07:25Z", "finishedAt": "2026-12-26T21:07:26Z", "containerID": "containerd://44538cfed05a4b28a30d1527343b411d00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://44538cfed05a4b28a30d1527343b411d00000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 1
  events:
  - kind: failed
    time: '2026-12-26T21:07:26Z'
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
        Earlier attempts on this cluster:
          1. 2026-12-26T21:07:13.108999Z on node-1 (flaky): pod: Flaky: Pod was rejected: fault number 1
          ... 2 more
          4. 2026-12-26T21:07:23.950125Z on node-1 (flaky): pod: Flaky: Pod was rejected: fault number 4
      node: node-1
      pod: default/armada-replace-then-fail-0 44538cfe-d05a-4b28-a30d-1527343b411d
  finalizer: false
  successor: null
