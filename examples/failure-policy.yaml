# Two jobs with the same policy: exit code 42 is hopeless, and any other failure is worth two restarts.
# `flaky` exits 1 at first and succeeds when restarted. `hopeless` exits 42 and fails at once.
queue: examples
jobSetId: failure-policy
jobs:
  - namespace: default
    annotations: &policy
      slipway/failure-policy: |
        maxRestarts: 2
        rules:
          - action: FailJob
            onExitCodes: {operator: In, values: [42]}
    podSpec:
      containers:
        - name: flaky
          image: lab.local/busybox:1
          command: [sh, -c, 'sleep 1; [ "${SLIPWAY_RESTART_ATTEMPT:-0}" -gt 0 ] || exit 1']
          resources: &small
            requests: {cpu: 100m, memory: 32Mi}
            limits: {cpu: 100m, memory: 32Mi}
  - namespace: default
    annotations: *policy
    podSpec:
      containers:
        - name: hopeless
          image: lab.local/busybox:1
          command: [sh, -c, "sleep 1; exit 42"]
          resources: *small
