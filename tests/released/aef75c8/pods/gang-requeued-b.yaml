pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-requeued-b-0"
    namespace: "default"
    uid: "43fb5c6d-045b-4c84-9d21-55761eb210f7"
    generation: 1
    creationTimestamp: "2026-12-31T22:58:06Z"
    labels: {"armada_job_id": "gang-requeued-b", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000036", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-31T22:58:07.038903Z'
      armada_jobset_id: 'gang-requeued'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-requeued'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/lineage: '{"trail":{"attempts":[{"node":"node-2","time":"2026-12-31T22:58:03.518808Z","rule":"gang-requeue","message":"job gang-requeued-a failed on node node-4: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected"}],"omitted":0},"tally":{"restarts":0,"uncounted":0,"requeues":1}}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-requeued-b"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "gang-requeued"}, {"name": "ARMADA_GANG_ID", "value": "gang-requeued"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Running"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:06Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:06Z"}, {"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:06Z"}, {"type": "ContainersReady", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:06Z"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:58:06Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:58:06Z"
    containerStatuses: [{"name": "main", "state": {"running": {"startedAt": "2026-12-31T22:58:06Z"}}, "lastState": {}, "ready": true, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://43fb5c6d045b4c849d2155761eb210f700000000000000000000000000000000", "started": true}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor: null
