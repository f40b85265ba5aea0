pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-final-success-b-0"
    namespace: "default"
    uid: "9fa6f639-11ad-4133-8c77-d5c1f3f7f791"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:13Z"
    labels: {"armada_job_id": "gang-final-success-b", "armada_job_run_id": "00000000-0000-0001-0000-000000000029", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-26T21:07:18.251427Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-final-success'
      armadaproject.io/pool: 'default'
      slipway/failure-policy: '{"maxRestarts": 2, "rules": [{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [42]}}]}'
      slipway/final-success: '2026-12-26T21:07:19.036668Z'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep 2; exit 0"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-final-success-b"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}, {"name": "ARMADA_GANG_ID", "value": "gang-final-success"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}, {"name": "SLIPWAY_RESTART_ATTEMPT", "value": "0"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Succeeded"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:18Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:15Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:18Z", "reason": "PodCompleted"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:18Z", "reason": "PodCompleted"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:15Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:15Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 0, "reason": "Completed", "startedAt": "2026-12-26T21:07:16Z", "finishedAt": "2026-12-26T21:07:18Z", "containerID": "containerd://9fa6f63911ad41338c77d5c1f3f7f79100000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://9fa6f63911ad41338c77d5c1f3f7f79100000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 1
  events:
  - {kind: succeeded, time: '2026-12-26T21:07:18Z'}
  finalizer: false
  successor: null
