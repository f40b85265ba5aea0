pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-unscheduled-made-final-0"
    namespace: "default"
    uid: "cf077974-0af4-45fe-ab76-8d47eafedeb4"
    generation: 2
    creationTimestamp: "2026-12-26T21:07:13Z"
    deletionTimestamp: "2026-12-26T21:07:21Z"
    deletionGracePeriodSeconds: 0
    labels: {"armada_job_id": "unscheduled-made-final", "armada_job_run_id": "00000000-0000-0001-0000-00000000001d", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      deletion_requested: '2026-12-26T21:07:21.14349Z'
      slipway/format: '1'
      slipway/verdict: '{"fate":{"kind":"handBack","attempted":false},"pod":"cf077974-0af4-45fe-ab76-8d47eafedeb4","at":"2026-12-26T21:07:21.14349Z","due":"2026-12-26T21:07:21.14349Z","ended":"2026-12-26T21:07:21.14349Z","rule":"deadlineForNodeAssignment","blame":"Cluster","ran":"Nothing","summary":"Pod could not been scheduled in within 8s deadline. Retrying","message":"Unable to start pod.\nPod could not been scheduled in within 8s deadline. Retrying\n\nVerdict: Retry, by the configured rule deadlineForNodeAssignment. Blame: Cluster.\nRan: Nothing (the pod has no node).\nkube-scheduler has not bound the pod to the node that Armada chose.","debug":"{\"pod\":{\"phase\":\"Pending\",\"restartPolicy\":\"Never\"},\"schemaVersion\":1,\"trigger\":\"podFailed\"}","stopped":true}'
    finalizers: ["slipway.armadaproject.io/hold"]
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "unscheduled-made-final"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-1"}, "securityContext": {}, "schedulerName": "absent", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Pending"
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: assigned, time: '2026-12-26T21:07:13Z'}
  - kind: returned for free
    time: '2026-12-26T21:07:21.143490Z'
    category: ['', '']
    error:
      debug: '{"pod":{"phase":"Pending","restartPolicy":"Never"},"schemaVersion":1,"trigger":"podFailed"}'
      message: |-
        Unable to start pod.
        Pod could not been scheduled in within 8s deadline. Retrying

        Verdict: Retry, by the configured rule deadlineForNodeAssignment. Blame: Cluster.
        Ran: Nothing (the pod has no node).
        kube-scheduler has not bound the pod to the node that Armada chose.
      pod: default/armada-unscheduled-made-final-0 cf077974-0af4-45fe-ab76-8d47eafedeb4
  finalizer: false
  successor:
    trail:
      attempts:
      - {message: Pod could not been scheduled in within 8s deadline. Retrying, node: '', rule: deadlineForNodeAssignment, time: '2026-12-26T21:07:21.14349Z'}
      omitted: 0
