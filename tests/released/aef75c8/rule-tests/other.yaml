slipway: {builtinRules: false}
