# Armada's executor (v0.22.7), tuned for a cluster whose nodes fail. It is merged over that executor's defaults, and
# is the same in every scene. It matches kinds of failure by the kubelet's and the runtime's own words.

application:
  maxLeasedJobs: 1000
  submitConcurrencyLimit: 32
  updateConcurrencyLimit: 32
  deleteConcurrencyLimit: 32

task:
  # Short enough that a refused job is mostly queued again before the scheduler's next cycle.
  jobLeaseRenewalInterval: 1s
  allocateSpareClusterCapacityInterval: 500ms
  podDeletionInterval: 1s
  # One pass deletes a pod, and the next hands its run back. A deleted pending pod turns Failed one or two seconds
  # later, just before it goes, and a pass that sees it so fails the job. A shorter interval would therefore cost jobs.
  podIssueHandlingInterval: 3s

kubernetes:
  failedPodChecks:
    # These apply only to a pod none of whose containers has a state. Nothing ran, so any such failure is retried.
    podStatuses:
      - regexp: ".*"
    containerStatuses:
      # The runtime could not start the process, whatever the cause. A job with a wrong command spends its attempts.
      - containerNameRegexp: ".*"
        messageRegexp: "failed to (create|start) (containerd|shim) task|OCI runtime|nvidia-container-cli"
      # A refused pod gets this state as soon as anyone annotates it.
      - containerNameRegexp: ".*"
        messageRegexp: "could not be located when the pod was terminated"
      # The app's last words blame the hardware. This repeats an app that ran.
      - containerNameRegexp: ".*"
        messageRegexp: "(?i)uncorrectable (ECC|NVLink)|fallen off the bus|GPU is lost|no CUDA-capable device|\\bXid\\b"

  # For each event or container, the first entry that matches decides. A retry fails a gang, and spends one of a lone
  # job's four attempts, so 90 s is a compromise: it outlasts the restart of a node's plugin.
  pendingPodChecks:
    deadlineForUpdates: 90s
    # This hand-back spends no attempt.
    deadlineForNodeAssignment: 30s
    events:
      # The image does not exist, on any node.
      - {type: Warning, regexp: "Failed to pull image.*(: not found|manifest unknown)", gracePeriod: 30s, action: Fail}
      # Another node would not help, but the object may be on its way.
      - {type: Warning, regexp: "(secret|configmap) \".*\" not found|couldn't find key", gracePeriod: 5m, action: Fail}
      # Any other warning, but for kube-scheduler's: a mount, the network, or a pull, which the defaults would fail.
      - {type: Warning, regexp: "nodes are available", inverse: true, gracePeriod: 90s, action: Retry}
    containerStatuses:
      - {state: Waiting, reasonRegexp: "InvalidImageName", gracePeriod: 0s, action: Fail}
      - {state: Waiting, reasonRegexp: "ErrImagePull|ImagePullBackOff|CreateContainerError", gracePeriod: 90s, action: Retry}
      # A pod that waits with no warning may be pulling a large image.
      - {state: Waiting, reasonRegexp: ".*", gracePeriod: 5m, action: Retry}
