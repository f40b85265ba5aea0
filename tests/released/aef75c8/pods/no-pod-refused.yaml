run: "13abbfae-7107-930f-0000-000000000004"
then:
  count: 1
  events:
  - category: [user-error, create-refused]
    error:
      cause: 0
      containers: []
      debug: ''
      message: 'pods "armada-no-pod-refused-0" is forbidden: ValidatingAdmissionPolicy ''no'' with binding ''no'' denied request: not on this cluster'
      node: ''
      pod: 'default/armada-no-pod-refused-0 '
    kind: failed
    time: '2026-12-31T22:59:33.788008Z'
  finalizer: false
  successor: null
