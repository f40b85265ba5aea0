pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-fail-deadline-0"
    namespace: "default"
    uid: "eec220b0-4aef-4ebe-8dc9-44f1cc1dc718"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:13Z"
    labels: {"armada_job_id": "fail-deadline", "armada_job_run_id": "00000000-0000-0001-0000-00000000001b", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-26T21:07:16.564001Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/ran: 'App'
      slipway/verdict: '{"fate":{"kind":"fail"},"pod":"eec220b0-4aef-4ebe-8dc9-44f1cc1dc718","at":"2026-12-26T21:07:17.426285Z","due":"2026-12-26T21:07:17.426285Z","ended":"2026-12-26T21:07:16Z","rule":"default","blame":"Job","ran":"App","summary":"pod: DeadlineExceeded: Pod was active on the node longer than the specified deadline","message":"Pod was active on the node longer than the specified deadline\n\nVerdict: Fail, as no rule retries this. Blame: Job.\nRan: App (the status of container main shows a start).\nThe pod ran longer than its activeDeadlineSeconds.","node":"node-1","cause":"DeadlineExceeded","containers":[{"name":"main","exitCode":137,"reason":"Error","message":""}]}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "fail-deadline"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "activeDeadlineSeconds": 2, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:14Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:14Z"}]
    message: "Pod was active on the node longer than the specified deadline"
    reason: "DeadlineExceeded"
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:14Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "Error", "startedAt": "2026-12-26T21:07:14Z", "finishedAt": "2026-12-26T21:07:16Z", "containerID": "containerd://eec220b04aef4ebe8dc944f1cc1dc71800000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://eec220b04aef4ebe8dc944f1cc1dc71800000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 1
  events:
  - kind: failed
    time: '2026-12-26T21:07:16Z'
    category: ['', '']
    error:
      cause: 3
      containers:
      - {cause: 0, exitCode: 137, message: '', name: main, reason: Error}
      debug: ''
      message: |-
        Pod was active on the node longer than the specified deadline

        Verdict: Fail, as no rule retries this. Blame: Job.
        Ran: App (the status of container main shows a start).
        The pod ran longer than its activeDeadlineSeconds.
      node: node-1
      pod: default/armada-fail-deadline-0 eec220b0-4aef-4ebe-8dc9-44f1cc1dc718
  finalizer: false
  successor: null
