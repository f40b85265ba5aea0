pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-held-fail-reported-0"
    namespace: "default"
    uid: "3c685d1a-1af4-4802-8fa5-5e721084859a"
    generation: 1
    creationTimestamp: "2026-12-31T22:58:23Z"
    labels: {"armada_job_id": "held-fail-reported", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000044", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    finalizers: ["slipway.armadaproject.io/hold"]
    annotations:
      Failed: '2026-12-31T22:58:24.543339Z'
      armada_jobset_id: 'held-fail-reported'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"fail"},"pod":"3c685d1a-1af4-4802-8fa5-5e721084859a","at":"2026-12-31T22:58:24.391919Z","due":"2026-12-31T22:58:24.391919Z","ended":"2026-12-31T22:58:24Z","rule":"default","blame":"Job","ran":"App","summary":"container main ended with code 3: Error","message":"Container main failed with exit code 3 because Error:\n\nVerdict: Fail, as no rule retries this. Blame: Job.\nRan: App (the status of container main shows a start).\nRead the log of the container that failed.","node":"node-2","category":"user-error","subcategory":"default","containers":[{"name":"main","exitCode":3,"reason":"Error","message":""}]}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "exit 3"], "env": [{"name": "ARMADA_JOB_ID", "value": "held-fail-reported"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "held-fail-reported"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:24Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:23Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:24Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:24Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:23Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:58:23Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 3, "reason": "Error", "startedAt": "2026-12-31T22:58:23Z", "finishedAt": "2026-12-31T22:58:24Z", "containerID": "containerd://3c685d1a1af448028fa55e721084859a00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://3c685d1a1af448028fa55e721084859a00000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: true
  successor: null
