pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-replaced-0"
    namespace: "default"
    uid: "2cc4b661-1c8d-4246-b6f9-ab4bd1d135ac"
    generation: 1
    creationTimestamp: "2026-12-31T22:57:58Z"
    labels: {"armada_job_id": "replaced", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000015", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-31T22:57:58.55134Z'
      armada_jobset_id: 'replaced'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/failure-policy: 'maxRestarts: 2'
      slipway/format: '1'
      slipway/lineage: '{"trail":{"attempts":[{"node":"node-3","time":"2026-12-31T22:57:52Z","rule":"failure-policy.maxRestarts","message":"container main ended with code 1: Error"}],"omitted":0},"tally":{"restarts":1,"uncounted":0},"reported":"Running"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "replaced"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "replaced"}, {"name": "SLIPWAY_RESTART_ATTEMPT", "value": "1"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-3"}, "nodeName": "node-3", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Running"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:58Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:58Z"}, {"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:58Z"}, {"type": "ContainersReady", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:58Z"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:58Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:58Z"
    containerStatuses: [{"name": "main", "state": {"running": {"startedAt": "2026-12-31T22:57:58Z"}}, "lastState": {}, "ready": true, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://2cc4b6611c8d4246b6f9ab4bd1d135ac00000000000000000000000000000000", "started": true}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor: null
