pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-succeeded-0"
    namespace: "default"
    uid: "c9c64d9e-a1d2-488c-a7c4-22292d834fd0"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:11Z"
    labels: {"armada_job_id": "succeeded", "armada_job_run_id": "00000000-0000-0001-0000-000000000001", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep 1; exit 0"], "env": [{"name": "ARMADA_JOB_ID", "value": "succeeded"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Succeeded"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:11Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "PodCompleted"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "PodCompleted"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:11Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:11Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 0, "reason": "Completed", "startedAt": "2026-12-26T21:07:12Z", "finishedAt": "2026-12-26T21:07:13Z", "containerID": "containerd://c9c64d9ea1d2488ca7c422292d834fd000000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://c9c64d9ea1d2488ca7c422292d834fd000000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 3
  events:
  - {kind: assigned, time: '2026-12-26T21:07:11Z'}
  - {kind: running, time: '2026-12-26T21:07:12Z'}
  - {kind: succeeded, time: '2026-12-26T21:07:13Z'}
  finalizer: false
  successor: null
