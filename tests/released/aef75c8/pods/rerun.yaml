pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-rerun-0"
    namespace: "default"
    uid: "d1d9baf0-d0e9-4db9-9f10-bd2cca263e2a"
    generation: 1
    creationTimestamp: "2026-12-31T22:57:55Z"
    labels: {"armada_job_id": "rerun", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000013", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-31T22:57:56.645591Z'
      armada_jobset_id: 'rerun'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/lineage: '{"trail":{"attempts":[{"node":"node-1","time":"2026-12-31T22:57:51.549514Z","rule":"device-allocation-failed","message":"pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected"}],"omitted":0}}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "rerun"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "rerun"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi", "nvidia.com/gpu": "1"}, "requests": {"cpu": "50m", "memory": "64Mi", "nvidia.com/gpu": "1"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-3"}, "nodeName": "node-3", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Running"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:55Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:55Z"}, {"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:55Z"}, {"type": "ContainersReady", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:55Z"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:55Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:55Z"
    containerStatuses: [{"name": "main", "state": {"running": {"startedAt": "2026-12-31T22:57:55Z"}}, "lastState": {}, "ready": true, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://d1d9baf0d0e94db99f10bd2cca263e2a00000000000000000000000000000000", "started": true}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor: null
