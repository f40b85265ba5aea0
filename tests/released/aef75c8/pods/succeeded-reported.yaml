pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-succeeded-reported-0"
    namespace: "default"
    uid: "b60a5dd8-e62a-42c2-89bf-c6e8ab5a231b"
    generation: 1
    creationTimestamp: "2026-12-31T22:57:49Z"
    labels: {"armada_job_id": "succeeded-reported", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000007", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Succeeded: '2026-12-31T22:57:52.160693Z'
      armada_jobset_id: 'succeeded-reported'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "exit 0"], "env": [{"name": "ARMADA_JOB_ID", "value": "succeeded-reported"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "succeeded-reported"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-3"}, "nodeName": "node-3", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Succeeded"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:50Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z", "reason": "PodCompleted"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z", "reason": "PodCompleted"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:50Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:50Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 0, "reason": "Completed", "startedAt": "2026-12-31T22:57:50Z", "finishedAt": "2026-12-31T22:57:51Z", "containerID": "containerd://b60a5dd8e62a42c289bfc6e8ab5a231b00000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://b60a5dd8e62a42c289bfc6e8ab5a231b00000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor: null
