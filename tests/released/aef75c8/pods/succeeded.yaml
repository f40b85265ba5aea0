pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-succeeded-0"
    namespace: "default"
    uid: "07fc204c-012e-4c78-b7f8-d79106e3a8a3"
    generation: 1
    creationTimestamp: "2026-12-31T22:57:49Z"
    labels: {"armada_job_id": "succeeded", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000006", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'succeeded'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "exit 0"], "env": [{"name": "ARMADA_JOB_ID", "value": "succeeded"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "succeeded"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Succeeded"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:50Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z", "reason": "PodCompleted"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z", "reason": "PodCompleted"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:50Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:50Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 0, "reason": "Completed", "startedAt": "2026-12-31T22:57:50Z", "finishedAt": "2026-12-31T22:57:51Z", "containerID": "containerd://07fc204c012e4c78b7f8d79106e3a8a300000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://07fc204c012e4c78b7f8d79106e3a8a300000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 3
  events:
  - {kind: assigned, time: '2026-12-31T22:57:49Z'}
  - {kind: running, time: '2026-12-31T22:57:50Z'}
  - {kind: succeeded, time: '2026-12-31T22:57:51Z'}
  finalizer: false
  successor: null
