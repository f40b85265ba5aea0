run: "13abbfae-7107-930f-0000-000000000009"
annotations: {"armadaproject.io/gangCardinality": "2", "armadaproject.io/gangId": "gang-placeholder-marked"}
then:
  count: 2
  events:
  - {kind: requeued, sequence: 189381550}
  - category: [cluster-fault, gang-requeue]
    error:
      debug: ''
      message: |-
        Stopped with its gang, since the node node-4 of job gang-placeholder-marked-a is in quarantine (it has the signal bad)
        The gang is requeued (1 of 3). If this job fails instead, a member was cancelled or preempted just then, or the scheduler did not accept the requeue.
      pod: 'default/armada-gang-placeholder-marked-b-0 '
    kind: returned for free
    time: '2026-12-31T22:59:34.486968Z'
  finalizer: false
  successor:
    tally: {requeues: 1, restarts: 0, uncounted: 0}
    trail:
      attempts:
      - {message: the node node-4 of job gang-placeholder-marked-a is in quarantine (it has the signal bad), node: '', rule: gang-requeue, time: '2026-12-31T22:59:34.486968Z'}
      omitted: 0
