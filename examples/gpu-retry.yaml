# Two jobs that both fail at first, for different reasons.
# If the node that `train` gets refuses its GPU, it is handed back and runs on another.
# `buggy` starts and exits 1: that is its own doing, so it is not retried.
queue: examples
jobSetId: gpu-retry
jobs:
  - namespace: default
    podSpec:
      containers:
        - name: train
          image: lab.local/busybox:1
          command: [sh, -c, "echo training; sleep 2; exit 0"]
          resources:
            requests: {cpu: 100m, memory: 32Mi, nvidia.com/gpu: 1}
            limits: {cpu: 100m, memory: 32Mi, nvidia.com/gpu: 1}
  - namespace: default
    podSpec:
      containers:
        - name: buggy
          image: lab.local/busybox:1
          command: [sh, -c, "echo no such column; sleep 1; exit 1"]
          resources:
            requests: {cpu: 100m, memory: 32Mi}
            limits: {cpu: 100m, memory: 32Mi}
