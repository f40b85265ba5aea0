run: "13abbfae-7107-930f-0000-000000000002"
then:
  count: 1
  events:
  - category: [internal, externally-deleted]
    error:
      cause: 0
      containers: []
      debug: ''
      message: |-
        Pod was unexpectedly deleted
        Verdict: Fail, as no rule retries this. Blame: Job.
        Ran: App (the status of container main shows a start).
        The pod was stopped from outside, and may have done work. If that is safe to repeat, say so in the annotation slipway/failure-policy.
      node: node-1
      pod: default/armada-no-pod-deleted-0 25432e27-1171-47ca-9037-daca9ed38a44
    kind: failed
    time: '2026-12-31T22:59:33.944209Z'
  finalizer: false
  successor: null
