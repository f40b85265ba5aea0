pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-replace-0"
    namespace: "default"
    uid: "70d537ed-89f9-469b-83de-915393cd46ed"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:24Z"
    labels: {"armada_job_id": "replace", "armada_job_run_id": "00000000-0000-0001-0000-000000000018", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      slipway/format: '1'
      slipway/lineage: '{"trail":{"attempts":[{"node":"node-2","time":"2026-12-26T21:07:15.631405Z","rule":"flaky","message":"pod: Flaky: Pod was rejected: fault number 1"},{"node":"node-2","time":"2026-12-26T21:07:22.476147Z","rule":"flaky","message":"pod: Flaky: Pod was rejected: fault number 3"}],"omitted":1},"series":{"since":"2026-12-26T21:07:15.631405Z","retries":3,"appRan":false},"reported":"Assigned"}'
      slipway/verdict: '{"fate":{"kind":"replace","tally":{"restarts":0,"uncounted":0}},"pod":"70d537ed-89f9-469b-83de-915393cd46ed","at":"2026-12-26T21:07:25.13183Z","due":"2026-12-26T21:07:26.679876Z","ended":"2026-12-26T21:07:25.13183Z","rule":"flaky","blame":"Node","ran":"Nothing","summary":"pod: Flaky: Pod was rejected: fault number 4","message":"Pod was rejected: fault number 4\n\nVerdict: RetryInPlace, by the configured rule flaky. Blame: Node.\nRan: Nothing (the kubelet refused the pod).","node":"node-2","debug":"{\"node\":{\"conditions\":[{\"message\":\"kubelet is posting ready status\",\"reason\":\"KubeletReady\",\"status\":\"True\",\"type\":\"Ready\"}],\"exists\":true,\"name\":\"node-2\",\"ready\":\"True\",\"readyReason\":\"KubeletReady\",\"unschedulable\":false},\"pod\":{\"events\":[{\"from\":\"kubelet\",\"message\":\"fault number 4\",\"reason\":\"Flaky\",\"timestamp\":\"2026-12-26T21:07:24Z\",\"type\":\"Warning\"}],\"phase\":\"Failed\",\"reason\":\"Flaky\",\"restartPolicy\":\"Never\"},\"schemaVersion\":1,\"trigger\":\"podFailed\"}"}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "replace"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Failed"
    conditions: [{"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:24Z"}]
    message: "Pod was rejected: fault number 4"
    reason: "Flaky"
    startTime: "2026-12-26T21:07:24Z"
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor:
    reported: Assigned
    series: {appRan: false, retries: 4, since: '2026-12-26T21:07:15.631405Z'}
    trail:
      attempts:
      - {message: 'pod: Flaky: Pod was rejected: fault number 1', node: node-2, rule: flaky, time: '2026-12-26T21:07:15.631405Z'}
      - {message: 'pod: Flaky: Pod was rejected: fault number 4', node: node-2, rule: flaky, time: '2026-12-26T21:07:25.13183Z'}
      omitted: 2
