pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-held-succeeded-deleting-0"
    namespace: "default"
    uid: "9f816718-798d-4748-9f39-7c413b809d84"
    generation: 2
    creationTimestamp: "2026-12-31T22:58:23Z"
    deletionTimestamp: "2026-12-31T22:58:28Z"
    deletionGracePeriodSeconds: 0
    labels: {"armada_job_id": "held-succeeded-deleting", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-00000000003e", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    finalizers: ["slipway.armadaproject.io/hold"]
    annotations:
      Running: '2026-12-31T22:58:24.283391Z'
      armada_jobset_id: 'held-succeeded-deleting'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "held-succeeded-deleting"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "held-succeeded-deleting"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-4"}, "nodeName": "node-4", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Succeeded"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:27Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:23Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:27Z", "reason": "PodCompleted"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:27Z", "reason": "PodCompleted"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:23Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:58:23Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 0, "reason": "Completed", "startedAt": "2026-12-31T22:58:23Z", "finishedAt": "2026-12-31T22:58:27Z", "containerID": "containerd://9f816718798d47489f397c413b809d8400000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://9f816718798d47489f397c413b809d8400000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 1
  events:
  - {kind: succeeded, time: '2026-12-31T22:58:27Z'}
  finalizer: false
  successor: null
