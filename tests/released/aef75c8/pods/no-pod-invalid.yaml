run: "13abbfae-7107-930f-0000-000000000005"
then:
  count: 1
  events:
  - category: [internal, job-creation-failed]
    error:
      cause: 0
      containers: []
      debug: ''
      message: 'The annotation slipway/on-lost-member is invalid: it must be Continue or Stop, not "Never". Only the operator can choose Requeue.'
      node: ''
      pod: 'default/armada-no-pod-invalid-0 '
    kind: failed
    time: '2026-12-31T22:59:33.695323Z'
  finalizer: false
  successor: null
