pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-restart-b-0"
    namespace: "default"
    uid: "96a8cef0-53e9-42fe-a5f3-6c20972a2ba3"
    generation: 2
    creationTimestamp: "2026-12-31T22:57:53Z"
    labels: {"armada_job_id": "gang-restart-b", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-00000000002a", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-31T22:57:55.537438Z'
      armada_jobset_id: 'gr'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-restart'
      armadaproject.io/pool: 'default'
      slipway/failure-policy: 'maxRestarts: 2'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"restart","tally":{"restarts":1,"uncounted":0}},"pod":"96a8cef0-53e9-42fe-a5f3-6c20972a2ba3","at":"2026-12-31T22:57:57.186489Z","due":"2026-12-31T22:58:01.852016Z","ended":"2026-12-31T22:57:57.186489Z","rule":"gang-restart","blame":"Job","ran":"App","summary":"job gang-restart-a failed on node node-1: container main ended with code 1: Error","message":"Restarted with its gang: job gang-restart-a failed on node node-1: container main ended with code 1: Error","node":"node-2","category":"user-error","subcategory":"gang-restart","stopped":true}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-restart-b"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "gr"}, {"name": "ARMADA_GANG_ID", "value": "gang-restart"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}, {"name": "SLIPWAY_RESTART_ATTEMPT", "value": "0"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "activeDeadlineSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:57Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:53Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:57Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:57Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:53Z"}]
    message: "Pod was active on the node longer than the specified deadline"
    reason: "DeadlineExceeded"
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:53Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "Error", "startedAt": "2026-12-31T22:57:53Z", "finishedAt": "2026-12-31T22:57:57Z", "containerID": "containerd://96a8cef053e942fea5f36c20972a2ba300000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://96a8cef053e942fea5f36c20972a2ba300000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor:
    reported: Running
    tally: {restarts: 1, uncounted: 0}
    trail:
      attempts:
      - {message: 'job gang-restart-a failed on node node-1: container main ended with code 1: Error', node: node-2, rule: gang-restart, time: '2026-12-31T22:57:57.186489Z'}
      omitted: 0
