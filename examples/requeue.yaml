# An executor's configuration. Read docs/gangs.md before you use it under Armada.
slipway:
  gangs:
    onLostMember: Requeue
