pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-provisional-confirmed-0"
    namespace: "default"
    uid: "c34fb916-ee53-46ec-9f40-b214fe5af185"
    generation: 2
    creationTimestamp: "2026-12-31T22:57:51Z"
    deletionTimestamp: "2026-12-31T22:57:55Z"
    deletionGracePeriodSeconds: 1
    labels: {"armada_job_id": "provisional-confirmed", "armada_job_run_id": "fe710feb-1ad5-d4ad-0000-000000000011", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    finalizers: ["slipway.armadaproject.io/hold"]
    annotations:
      armada_jobset_id: 'provisional-confirmed'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      deletion_requested: '2026-12-31T22:57:54.006749Z'
      slipway/format: '1'
      slipway/verdict: '{"fate":{"kind":"handBack","attempted":true},"pod":"c34fb916-ee53-46ec-9f40-b214fe5af185","at":"2026-12-31T22:57:54.006749Z","due":"2026-12-31T22:57:54.006749Z","ended":"2026-12-31T22:57:54.006749Z","rule":"registry-down","blame":"Node","ran":"Nothing","summary":"container main waits: ErrImagePull: failed to pull and unpack image \"127.0.0.1:5999/app:1\": faile ...  \"http://127.0.0.1:5999/v2/app/manifests/1\": dial tcp 127.0.0.1:5999: connect: connection refused","message":"Unable to start pod.\ncontainer main waits: ErrImagePull: failed to pull and unpack image \"127.0.0.1:5999/app:1\": failed to resolve reference \"127.0.0.1:5999/app:1\": failed to do request: Head \"http://127.0.0.1:5999/v2/app/manifests/1\": dial tcp 127.0.0.1:5999: connect: connection refused\n\nVerdict: Retry, by the configured rule registry-down. Blame: Node.\nRan: Nothing (no status or event shows that a container started).\nEvidence: lately the same image was pulled on no other node, and its pull failed on 2 other nodes; that is too many for the nodes to be at fault.","node":"node-1","category":"node-fault","subcategory":"registry-down","stopped":true,"proviso":{"ranAtMost":"InitOnly","despiteSilence":false}}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "provisional-confirmed"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "provisional-confirmed"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "nodeName": "node-1", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodReadyToStartContainers", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:54Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z"}, {"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z", "reason": "PodFailed"}, {"type": "ContainersReady", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z", "reason": "PodFailed"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:57:51Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-31T22:57:51Z"
    containerStatuses: [{"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "ContainerStatusUnknown", "message": "The container could not be located when the pod was terminated", "startedAt": null, "finishedAt": null}}, "lastState": {}, "ready": false, "restartCount": 0, "image": "busybox", "imageID": "", "started": false}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: assigned, time: '2026-12-31T22:57:51Z'}
  - {kind: returned}
  finalizer: false
  successor:
    trail: {omitted: 0}
