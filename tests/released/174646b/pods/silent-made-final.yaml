pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-silent-made-final-0"
    namespace: "default"
    uid: "258d44b4-f492-4cdb-b077-28e3f6a12b32"
    generation: 2
    creationTimestamp: "2026-12-26T21:07:13Z"
    deletionTimestamp: "2026-12-26T21:07:22Z"
    deletionGracePeriodSeconds: 1
    labels: {"armada_job_id": "silent-made-final", "armada_job_run_id": "00000000-0000-0001-0000-000000000016", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      deletion_requested: '2026-12-26T21:07:21.14349Z'
      slipway/format: '1'
      slipway/verdict: '{"fate":{"kind":"handBack","attempted":true},"pod":"258d44b4-f492-4cdb-b077-28e3f6a12b32","at":"2026-12-26T21:07:21.14349Z","due":"2026-12-26T21:07:21.14349Z","ended":"2026-12-26T21:07:21.14349Z","rule":"deadlineForUpdates","blame":"Node","ran":"Nothing","summary":"Pod has received no updates within 8s deadline - likely the node is bad. Retrying","message":"Unable to start pod.\nPod has received no updates within 8s deadline - likely the node is bad. Retrying\n\nVerdict: Retry, by the configured rule deadlineForUpdates. Blame: Node.\nRan: Nothing (no status or event shows that a container started).\nNo kubelet has said a word about this pod. Check that its node is alive.","node":"node-2","debug":"{\"node\":{\"conditions\":[{\"message\":\"kubelet is posting ready status\",\"reason\":\"KubeletReady\",\"status\":\"True\",\"type\":\"Ready\"}],\"exists\":true,\"name\":\"node-2\",\"ready\":\"True\",\"readyReason\":\"KubeletReady\",\"unschedulable\":false},\"pod\":{\"events\":[{\"from\":\"default-scheduler\",\"message\":\"Successfully assigned default/armada-silent-made-final-0 to node-2\",\"reason\":\"Scheduled\",\"timestamp\":\"2026-12-26T21:07:13Z\",\"type\":\"Normal\"}],\"phase\":\"Pending\",\"restartPolicy\":\"Never\"},\"schemaVersion\":1,\"trigger\":\"podFailed\"}","stopped":true}'
    finalizers: ["slipway.armadaproject.io/hold"]
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "silent-made-final"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Pending"
    conditions: [{"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:13Z"}]
    qosClass: "Guaranteed"
then:
  count: 2
  events:
  - {kind: assigned, time: '2026-12-26T21:07:13Z'}
  - kind: returned
    time: '2026-12-26T21:07:21.143490Z'
    category: ['', '']
    error:
      debug: '{"node":{"conditions":[{"message":"kubelet is posting ready status","reason":"KubeletReady","status":"True","type":"Ready"}],"exists":true,"name":"node-2","ready":"True","readyReason":"KubeletReady","unschedulable":false},"pod":{"events":[{"from":"default-scheduler","message":"Successfully assigned default/armada-silent-made-final-0 to node-2","reason":"Scheduled","timestamp":"2026-12-26T21:07:13Z","type":"Normal"}],"phase":"Pending","restartPolicy":"Never"},"schemaVersion":1,"trigger":"podFailed"}'
      message: |-
        Unable to start pod.
        Pod has received no updates within 8s deadline - likely the node is bad. Retrying

        Verdict: Retry, by the configured rule deadlineForUpdates. Blame: Node.
        Ran: Nothing (no status or event shows that a container started).
        No kubelet has said a word about this pod. Check that its node is alive.
      pod: default/armada-silent-made-final-0 258d44b4-f492-4cdb-b077-28e3f6a12b32
  finalizer: false
  successor:
    trail:
      attempts:
      - {message: Pod has received no updates within 8s deadline - likely the node is bad. Retrying, node: node-2, rule: deadlineForUpdates, time: '2026-12-26T21:07:21.14349Z'}
      omitted: 0
