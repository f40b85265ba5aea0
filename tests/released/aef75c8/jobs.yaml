queue: default
jobSetId: released
jobs:
  - namespace: default
    labels: {first: refused}
    podSpec: &succeeds
      containers:
        - name: main
          image: busybox
          command: [sh, -c, exit 0]
          resources: &small {requests: {cpu: 100m, memory: 32Mi}, limits: {cpu: 100m, memory: 32Mi}}
  - namespace: default
    labels: {first: fails}
    annotations: {slipway/failure-policy: "maxRestarts: 1"}
    podSpec: *succeeds
  - &member
    namespace: default
    labels: {first: fails}
    annotations: {slipway/failure-policy: "maxRestarts: 1", armadaproject.io/gangId: pair, armadaproject.io/gangCardinality: "2"}
    podSpec: *succeeds
  - *member
  - namespace: default
    podSpec:
      containers: [{name: fails, image: busybox, command: [sh, -c, exit 3], resources: *small}]
  - namespace: default
    podSpec:
      nodeSelector: {kubernetes.io/hostname: absent}
      containers: [{name: rejected, image: busybox, command: [sh, -c, exit 0], resources: *small}]
