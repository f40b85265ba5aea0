slipway:
  rules:
    - name: lustre-down
      phase: Pending
      event: {reason: ^FailedMount$, message: mount\.lustre}
      after: 2m
      action: Retry
      blame: Node
    - name: gpu-preflight
      phase: Failed
      ranAtMost: InitOnly
      container: {name: ^preflight$, exitCodes: [42]}
      action: Retry
      blame: Node
