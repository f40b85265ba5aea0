pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-policy-0"
    namespace: "default"
    uid: "93a5b34c-1cfb-4c18-98e0-606f591c93e6"
    generation: 1
    creationTimestamp: "2026-12-31T22:57:49Z"
    labels: {"armada_job_id": "policy", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000005", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-31T22:57:50.648062Z'
      armada_jobset_id: 'policy'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/failure-policy: 'maxRestarts: 1'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "policy"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "policy"}, {"name": "SLIPWAY_RESTART_ATTEMPT", "value": "0"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Running"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:50Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:49Z"}, {"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:50Z"}, {"type": "ContainersReady", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:50Z"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:49Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:49Z"
    containerStatuses: [{"name": "main", "state": {"running": {"startedAt": "2026-12-31T22:57:49Z"}}, "lastState": {}, "ready": true, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://93a5b34c1cfb4c1898e0606f591c93e600000000000000000000000000000000", "started": true}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor: null
