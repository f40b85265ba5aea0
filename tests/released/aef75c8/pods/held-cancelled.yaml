pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-held-cancelled-0"
    namespace: "default"
    uid: "1e813f66-b936-4994-97a7-4023563a75c0"
    generation: 1
    creationTimestamp: "2026-12-31T22:58:23Z"
    labels: {"armada_job_id": "held-cancelled", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000041", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    finalizers: ["slipway.armadaproject.io/hold"]
    annotations:
      Running: '2026-12-31T22:58:24.391919Z'
      armada_jobset_id: 'held-cancelled'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "held-cancelled"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "held-cancelled"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-3"}, "nodeName": "node-3", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Running"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:24Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:23Z"}, {"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:24Z"}, {"type": "ContainersReady", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:24Z"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:23Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:58:23Z"
    containerStatuses: [{"name": "main", "state": {"running": {"startedAt": "2026-12-31T22:58:23Z"}}, "lastState": {}, "ready": true, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://1e813f66b936499497a74023563a75c000000000000000000000000000000000", "started": true}]
    qosClass: "Guaranteed"
cancelled: true
then:
  count: 0
  events: []
  finalizer: false
  successor: null
