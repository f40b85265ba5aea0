# Chart values that give Slipway the tuned Armada's check for hardware faults, which repeats an app that ran.
applicationConfig:
  kubernetes:
    failedPodChecks:
      containerStatuses:
        - containerNameRegexp: ".*"
          messageRegexp: "(?i)uncorrectable (ECC|NVLink)|fallen off the bus|GPU is lost|no CUDA-capable device|\\bXid\\b"
