pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-withheld-success-b-0"
    namespace: "default"
    uid: "8be96dc3-b4df-4f3f-b91d-c0d158150f25"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:13Z"
    labels: {"armada_job_id": "gang-withheld-success-b", "armada_job_run_id": "00000000-0000-0001-0000-00000000002b", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-26T21:07:17.445697Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-withheld-success'
      armadaproject.io/pool: 'default'
      slipway/failure-policy: '{"maxRestarts": 2, "rules": [{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [42]}}]}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-withheld-success-b"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}, {"name": "ARMADA_GANG_ID", "value": "gang-withheld-success"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}, {"name": "SLIPWAY_RESTART_ATTEMPT", "value": "0"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Running"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:15Z"}, {"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z"}, {"type": "ContainersReady", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:15Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:15Z"
    containerStatuses: [{"name": "main", "state": {"running": {"startedAt": "2026-12-26T21:07:15Z"}}, "lastState": {}, "ready": true, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://8be96dc3b4df4f3fb91dc0d158150f2500000000000000000000000000000000", "started": true}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor: null
