run: "13abbfae-7107-930f-0000-000000000003"
then:
  count: 1
  events:
  - category: [node-fault, quarantine]
    error: {debug: '', message: 'The run was not tried, because node node-4 is in quarantine.', pod: 'default/armada-no-pod-quarantine-0 '}
    kind: returned for free
    time: '2026-12-31T22:59:33.695323Z'
  finalizer: false
  successor:
    trail:
      attempts:
      - {message: 'The run was not tried, because node node-4 is in quarantine.', node: node-4, rule: quarantine, time: '2026-12-31T22:59:33.695323Z'}
      omitted: 0
