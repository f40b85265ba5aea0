# A gang of three whose leader exits 1 at first. All three are stopped and started again together, and then succeed.
# Had any of them exited 42, the whole gang would have failed at once.
queue: examples
jobSetId: gang-restart
jobs:
  - namespace: default
    annotations: &gang
      armadaproject.io/gangId: training
      armadaproject.io/gangCardinality: "3"
      slipway/failure-policy: |
        maxRestarts: 2
        rules:
          - action: FailJob
            onExitCodes: {operator: In, values: [42]}
    podSpec:
      containers:
        - name: leader
          image: lab.local/busybox:1
          command: [sh, -c, 'sleep 1; [ "${SLIPWAY_RESTART_ATTEMPT:-0}" -gt 0 ] || exit 1']
          resources: &small
            requests: {cpu: 100m, memory: 32Mi}
            limits: {cpu: 100m, memory: 32Mi}
  - &worker
    namespace: default
    annotations: *gang
    podSpec:
      containers:
        - name: worker
          image: lab.local/busybox:1
          command: [sh, -c, "sleep 5; exit 0"]
          resources: *small
  - *worker
