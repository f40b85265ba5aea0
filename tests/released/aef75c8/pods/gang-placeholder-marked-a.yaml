pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-gang-placeholder-marked-a-0"
    namespace: "default"
    uid: "b6fd326f-015b-4187-b4ce-23096c703e3d"
    generation: 2
    creationTimestamp: "2026-12-31T22:59:34Z"
    deletionTimestamp: "2026-12-31T22:59:34Z"
    deletionGracePeriodSeconds: 0
    labels: {"armada_job_id": "gang-placeholder-marked-a", "armada_job_run_id": "13abbfae-7107-930f-0000-000000000008", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    finalizers: ["slipway.armadaproject.io/hold"]
    annotations:
      armada_jobset_id: 'gang-placeholder-marked-a'
      armada_owner: 'slipway'
      armadaproject.io/failFast: 'true'
      armadaproject.io/gangCardinality: '2'
      armadaproject.io/gangId: 'gang-placeholder-marked'
      armadaproject.io/pool: 'default'
      deletion_requested: '2026-12-31T22:59:34.320642Z'
      slipway/format: '1'
      slipway/lineage: '{"isPlaceholder":true}'
      slipway/verdict: '{"fate":{"kind":"handBack","attempted":false},"pod":"b6fd326f-015b-4187-b4ce-23096c703e3d","at":"2026-12-31T22:59:34.486968Z","due":"2026-12-31T22:59:34.486968Z","ended":"2026-12-31T22:59:34.320642Z","rule":"gang-requeue","blame":"Cluster","ran":"Nothing","summary":"the node node-4 of job gang-placeholder-marked-a is in quarantine (it has the signal bad)","message":"Stopped with its gang, since the node node-4 of job gang-placeholder-marked-a is in quarantine (it has the signal bad)\nThe gang is requeued (1 of 3). If this job fails instead, a member was cancelled or preempted just then, or the scheduler did not accept the requeue.","category":"cluster-fault","subcategory":"gang-requeue","stopped":true,"requeue":{"sequence":189381550,"counts":{"restarts":0,"uncounted":0,"requeues":1}}}'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "env": [{"name": "ARMADA_JOB_ID", "value": "gang-placeholder-marked-a"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "gang-placeholder-marked-a"}, {"name": "ARMADA_GANG_ID", "value": "gang-placeholder-marked"}, {"name": "ARMADA_GANG_CARDINALITY", "value": "2"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-4"}, "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"operator": "Exists"}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority", "schedulingGates": [{"name": "slipway.armadaproject.io/placeholder"}]}
  status:
    phase: "Pending"
    conditions: [{"type": "PodScheduled", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-12-31T22:59:34Z", "reason": "SchedulingGated", "message": "Scheduling is blocked due to non-empty scheduling gates"}]
    qosClass: "Guaranteed"
then:
  count: 3
  events:
  - {kind: assigned, time: '2026-12-31T22:59:34Z'}
  - {kind: requeued, sequence: 189381550}
  - category: [cluster-fault, gang-requeue]
    error:
      debug: ''
      message: |-
        Stopped with its gang, since the node node-4 of job gang-placeholder-marked-a is in quarantine (it has the signal bad)
        The gang is requeued (1 of 3). If this job fails instead, a member was cancelled or preempted just then, or the scheduler did not accept the requeue.
      pod: default/armada-gang-placeholder-marked-a-0 b6fd326f-015b-4187-b4ce-23096c703e3d
    kind: returned for free
    time: '2026-12-31T22:59:34.320642Z'
  finalizer: false
  successor:
    tally: {requeues: 1, restarts: 0, uncounted: 0}
    trail:
      attempts:
      - {message: the node node-4 of job gang-placeholder-marked-a is in quarantine (it has the signal bad), node: '', rule: gang-requeue, time: '2026-12-31T22:59:34.320642Z'}
      omitted: 0
