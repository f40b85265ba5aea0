pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-start-failed-0"
    namespace: "default"
    uid: "015008c7-b9c9-480f-bddf-ddc37c8594d8"
    generation: 1
    creationTimestamp: "2026-12-31T22:57:51Z"
    labels: {"armada_job_id": "start-failed", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-00000000000e", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'start-failed'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/verdict: '{"fate":{"kind":"handBack","attempted":true},"pod":"015008c7-b9c9-480f-bddf-ddc37c8594d8","at":"2026-12-31T22:57:53.36374Z","due":"2026-12-31T22:57:53.36374Z","ended":"2026-12-31T22:57:52Z","rule":"start-failed","blame":"Node","ran":"Nothing","summary":"container main ended with code 128: StartError: failed to create containerd task: the widget is wedged","message":"Container main failed with exit code 128 because StartError: failed to create containerd task: the widget is wedged\n\nVerdict: Hand back to the scheduler, by the built-in rule start-failed. Blame: Node.\nRan: Nothing (no status or event shows that a container started).\nEvidence: lately pods with the same settings started on 2 other nodes, and they failed to start on 1 other node; this node is at fault.\nPods like this one start on other nodes. Look at this node.","node":"node-2","category":"node-fault","subcategory":"start-failed","containers":[{"name":"main","exitCode":128,"reason":"StartError","message":"failed to create containerd task: the widget is wedged"}],"symptom":{"origin":"Container","reason":"StartError","message":"failed to create containerd task: the widget is wedged","ran":"Nothing"}}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "start-failed"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "start-failed"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:52Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:52Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:52Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:52Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:52Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:52Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 128, "reason": "StartError", "message": "failed to create containerd task: the widget is wedged", "startedAt": "1970-01-01T00:00:00Z", "finishedAt": "2026-12-31T22:57:52Z", "containerID": "containerd://015008c7b9c9480fbddfddc37c8594d800000000000000000000000000000000"}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://015008c7b9c9480fbddfddc37c8594d800000000000000000000000000000000", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: assigned, time: '2026-12-31T22:57:51Z'}
  - category: [node-fault, start-failed]
    error:
      debug: ''
      message: |-
        Container main failed with exit code 128 because StartError: failed to create containerd task: the widget is wedged

        Verdict: Hand back to the scheduler, by the built-in rule start-failed. Blame: Node.
        Ran: Nothing (no status or event shows that a container started).
        Evidence: lately pods with the same settings started on 2 other nodes, and they failed to start on 1 other node; this node is at fault.
        Pods like this one start on other nodes. Look at this node.
      pod: default/armada-start-failed-0 015008c7-b9c9-480f-bddf-ddc37c8594d8
    kind: returned
    time: '2026-12-31T22:57:52Z'
  finalizer: false
  successor:
    trail:
      attempts:
      - {blamesNode: true, message: 'container main ended with code 128: StartError: failed to create containerd task: the widget is wedged', node: node-2, rule: start-failed, time: '2026-12-31T22:57:52Z'}
      omitted: 0
