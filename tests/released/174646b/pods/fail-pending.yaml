pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-fail-pending-0"
    namespace: "default"
    uid: "f07b7d64-5859-4bea-9c88-cc6528ef4acc"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:13Z"
    labels: {"armada_job_id": "fail-pending", "armada_job_run_id": "00000000-0000-0001-0000-000000000017", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      deletion_requested: '2026-12-26T21:07:16.241436Z'
      slipway/format: '1'
      slipway/verdict: '{"fate":{"kind":"fail"},"pod":"f07b7d64-5859-4bea-9c88-cc6528ef4acc","at":"2026-12-26T21:07:16.241436Z","due":"2026-12-26T21:07:16.241436Z","ended":"2026-12-26T21:07:16.241436Z","rule":"image-name-invalid","blame":"Job","ran":"Nothing","summary":"container main waits: InvalidImageName: couldn''t parse image name \"busybox::\"","message":"Unable to start pod - encountered an unrecoverable problem.\ncontainer main waits: InvalidImageName: couldn''t parse image name \"busybox::\"\n\nVerdict: Fail, by the built-in rule image-name-invalid. Blame: Job.\nRan: Nothing (no status or event shows that a container started).\nWrite the image as registry/repository:tag, in lower case and without a scheme.","node":"node-1","debug":"{\"node\":{\"conditions\":[{\"message\":\"kubelet is posting ready status\",\"reason\":\"KubeletReady\",\"status\":\"True\",\"type\":\"Ready\"}],\"exists\":true,\"name\":\"node-1\",\"ready\":\"True\",\"readyReason\":\"KubeletReady\",\"unschedulable\":false},\"pod\":{\"containers\":[{\"name\":\"main\",\"reason\":\"InvalidImageName\",\"state\":\"waiting\"}],\"events\":[{\"from\":\"kubelet\",\"message\":\"Error: couldn''t parse image name \\\"busybox::\\\"\",\"reason\":\"Failed\",\"timestamp\":\"2026-12-26T21:07:14Z\",\"type\":\"Warning\"}],\"phase\":\"Pending\",\"restartPolicy\":\"Never\"},\"schemaVersion\":1,\"trigger\":\"podFailed\"}","stopped":true}'
    finalizers: ["slipway.armadaproject.io/hold"]
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "fail-pending"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Pending"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:15Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "ContainersNotReady"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z", "reason": "ContainersNotReady"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:13Z"
    containerStatuses: [{"name": "main", "state": {"waiting": {"reason": "InvalidImageName", "message": "couldn't parse image name \"busybox::\""}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: assigned, time: '2026-12-26T21:07:13Z'}
  - kind: failed
    time: '2026-12-26T21:07:16.241436Z'
    category: ['', '']
    error:
      cause: 0
      containers: []
      debug: '{"node":{"conditions":[{"message":"kubelet is posting ready status","reason":"KubeletReady","status":"True","type":"Ready"}],"exists":true,"name":"node-1","ready":"True","readyReason":"KubeletReady","unschedulable":false},"pod":{"containers":[{"name":"main","reason":"InvalidImageName","state":"waiting"}],"events":[{"from":"kubelet","message":"Error: couldn''t parse image name \"busybox::\"","reason":"Failed","timestamp":"2026-12-26T21:07:14Z","type":"Warning"}],"phase":"Pending","restartPolicy":"Never"},"schemaVersion":1,"trigger":"podFailed"}'
      message: |-
        Unable to start pod - encountered an unrecoverable problem.
        container main waits: InvalidImageName: couldn't parse image name "busybox::"

        Verdict: Fail, by the built-in rule image-name-invalid. Blame: Job.
        Ran: Nothing (no status or event shows that a container started).
        Write the image as registry/repository:tag, in lower case and without a scheme.
      node: node-1
      pod: default/armada-fail-pending-0 f07b7d64-5859-4bea-9c88-cc6528ef4acc
  finalizer: false
  successor: null
