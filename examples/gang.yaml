# A gang of two, each of which takes a whole node's GPUs.
# With `--config examples/requeue.yaml`, it is placed anew if either node refuses its member.
queue: examples
jobSetId: gang
jobs:
  - namespace: default
    annotations: &gang
      armadaproject.io/gangId: pair
      armadaproject.io/gangCardinality: "2"
    podSpec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: rank-0
          image: lab.local/busybox:1
          command: &command [sh, -c, "echo training; sleep 20"]
          resources: &resources
            requests: {cpu: 100m, memory: 32Mi, nvidia.com/gpu: 8}
            limits: {cpu: 100m, memory: 32Mi, nvidia.com/gpu: 8}
  - namespace: default
    annotations: *gang
    podSpec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: rank-1
          image: lab.local/busybox:1
          command: *command
          resources: *resources
