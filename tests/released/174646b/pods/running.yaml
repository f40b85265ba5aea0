pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-running-0"
    namespace: "default"
    uid: "5439af68-1b5f-4cb4-9a8c-280c97cc7d82"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:11Z"
    labels: {"armada_job_id": "running", "armada_job_run_id": "00000000-0000-0001-0000-000000000007", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-26T21:07:14.434809Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "running"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Running"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}, {"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}, {"type": "ContainersReady", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:12Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:12Z"
    containerStatuses: [{"name": "main", "state": {"running": {"startedAt": "2026-12-26T21:07:12Z"}}, "lastState": {}, "ready": true, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://5439af681b5f4cb49a8c280c97cc7d8200000000000000000000000000000000", "started": true}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor: null
