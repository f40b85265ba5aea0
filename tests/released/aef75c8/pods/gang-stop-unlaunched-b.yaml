run: "13abbfae-7107-930f-0000-00000000000b"
annotations: {"armadaproject.io/gangCardinality": "2", "armadaproject.io/gangId": "gang-stop-unlaunched", "slipway/on-lost-member": "Stop"}
then:
  count: 1
  events:
  - category: [cluster-fault, gang-failed]
    error:
      cause: 0
      containers: []
      debug: ''
      message: 'Stopped with its gang, since job gang-stop-unlaunched-a failed on node node-4: pod: UnexpectedAdmissionError: Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected'
      node: ''
      pod: 'default/armada-gang-stop-unlaunched-b-0 '
    kind: failed
    time: '2026-12-31T22:59:34.872519Z'
  finalizer: false
  successor: null
