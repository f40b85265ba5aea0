# A job whose check of the node fails on node-1, in words that no built-in rule knows. See docs/walkthrough.md.
queue: training
jobSetId: preflight
jobs:
  - namespace: default
    podSpec:
      initContainers:
        - name: preflight
          image: lab.local/busybox:1
          command: [sh, -c, 'if [ $NODE = node-1 ]; then echo "fabric link 3 is down on $NODE"; exit 1; fi']
          terminationMessagePolicy: FallbackToLogsOnError
          env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
          resources:
            requests: {cpu: 100m, memory: 32Mi}
            limits: {cpu: 100m, memory: 32Mi}
      containers:
        - name: train
          image: lab.local/busybox:1
          command: [sh, -c, echo training]
          resources:
            requests: {cpu: 100m, memory: 32Mi, nvidia.com/gpu: 8}
            limits: {cpu: 100m, memory: 32Mi, nvidia.com/gpu: 8}
