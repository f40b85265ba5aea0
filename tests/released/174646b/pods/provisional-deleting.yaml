pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-provisional-deleting-0"
    namespace: "default"
    uid: "795542f4-0b27-4293-90d9-47d4cceab14f"
    generation: 2
    creationTimestamp: "2026-12-26T21:07:12Z"
    deletionTimestamp: "2026-12-26T21:07:16Z"
    deletionGracePeriodSeconds: 1
    labels: {"armada_job_id": "provisional-deleting", "armada_job_run_id": "00000000-0000-0001-0000-000000000012", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      deletion_requested: '2026-12-26T21:07:14.892861Z'
      slipway/format: '1'
      slipway/verdict: '{"fate":{"kind":"handBack","attempted":true},"pod":"795542f4-0b27-4293-90d9-47d4cceab14f","at":"2026-12-26T21:07:14.892861Z","due":"2026-12-26T21:07:14.892861Z","ended":"2026-12-26T21:07:14.892861Z","rule":"stuck","blame":"Node","ran":"Nothing","summary":"container main waits: Stuck: the volume is not ready","message":"Unable to start pod.\ncontainer main waits: Stuck: the volume is not ready\n\nVerdict: Retry, by the configured rule stuck. Blame: Node.\nRan: Nothing (no status or event shows that a container started).","node":"node-2","debug":"{\"node\":{\"conditions\":[{\"message\":\"kubelet is posting ready status\",\"reason\":\"KubeletReady\",\"status\":\"True\",\"type\":\"Ready\"}],\"exists\":true,\"name\":\"node-2\",\"ready\":\"True\",\"readyReason\":\"KubeletReady\",\"unschedulable\":false},\"pod\":{\"containers\":[{\"name\":\"main\",\"reason\":\"Stuck\",\"state\":\"waiting\"}],\"events\":[{\"from\":\"kubelet\",\"message\":\"Error: the volume is not ready\",\"reason\":\"Failed\",\"timestamp\":\"2026-12-26T21:07:13Z\",\"type\":\"Warning\"}],\"phase\":\"Pending\",\"restartPolicy\":\"Never\"},\"schemaVersion\":1,\"trigger\":\"podFailed\"}","stopped":true,"proviso":{"ranAtMost":"InitOnly","despiteSilence":false}}'
    finalizers: ["slipway.armadaproject.io/hold"]
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "provisional-deleting"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Pending"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "ContainersNotReady"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "ContainersNotReady"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:13Z"
    containerStatuses: [{"name": "main", "state": {"waiting": {"reason": "Stuck", "message": "the volume is not ready"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: assigned, time: '2026-12-26T21:07:12Z'}
  - kind: failed
    category: [internal, issue-handler-error]
  finalizer: false
  successor: null
