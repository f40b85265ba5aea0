pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-held-released-0"
    namespace: "default"
    uid: "7756a2da-a606-4219-9656-5dd83c260809"
    generation: 2
    creationTimestamp: "2026-12-31T22:58:23Z"
    deletionTimestamp: "2026-12-31T22:58:35Z"
    deletionGracePeriodSeconds: 0
    labels: {"armada_job_id": "held-released", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000042", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    finalizers: ["slipway.armadaproject.io/hold"]
    annotations:
      Failed: '2026-12-31T22:58:38.722779Z'
      Running: '2026-12-31T22:58:24.475526Z'
      armada_jobset_id: 'held-released'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/verdict: '{"fate":{"kind":"fail"},"pod":"7756a2da-a606-4219-9656-5dd83c260809","at":"2026-12-31T22:58:38.669557Z","due":"2026-12-31T22:58:38.669557Z","ended":"2026-12-31T22:58:35Z","rule":"externally-deleted","blame":"Cluster","ran":"App","summary":"Pod was deleted after it may have started, so its job is not run again","message":"Pod was deleted after it may have started, so its job is not run again","node":"node-4","category":"internal","subcategory":"externally-deleted"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "held-released"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "held-released"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-4"}, "nodeName": "node-4", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:35Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:23Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:35Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:35Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:23Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:58:23Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "Error", "startedAt": "2026-12-31T22:58:23Z", "finishedAt": "2026-12-31T22:58:35Z", "containerID": "containerd://7756a2daa606421996565dd83c26080900000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://7756a2daa606421996565dd83c26080900000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: true
  successor: null
