pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-fail-reported-0"
    namespace: "default"
    uid: "acd252fe-b5fb-4626-a96d-fec14804e68a"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:11Z"
    labels: {"armada_job_id": "fail-reported", "armada_job_run_id": "00000000-0000-0001-0000-000000000004", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Failed: '2026-12-26T21:07:15.890293Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"fail"},"pod":"acd252fe-b5fb-4626-a96d-fec14804e68a","at":"2026-12-26T21:07:14.373683Z","due":"2026-12-26T21:07:14.373683Z","ended":"2026-12-26T21:07:13Z","rule":"default","blame":"Job","ran":"App","summary":"container main ended with code 3: Error","message":"Container main failed with exit code 3 because Error:\n\nVerdict: Fail, as no rule retries this. Blame: Job.\nRan: App (the status of container main shows a start).\nRead the log of the container that failed.","node":"node-2","containers":[{"name":"main","exitCode":3,"reason":"Error","message":""}]}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep 1; exit 3"], "env": [{"name": "ARMADA_JOB_ID", "value": "fail-reported"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:12Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 3, "reason": "Error", "startedAt": "2026-12-26T21:07:12Z", "finishedAt": "2026-12-26T21:07:13Z", "containerID": "containerd://acd252feb5fb4626a96dfec14804e68a00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://acd252feb5fb4626a96dfec14804e68a00000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor: null
