version: 1
config: [executor.yaml]
tests:
  - name: event
    event: {reason: FailedMount, message: "mount.lustre: Input/output error"}
    expect: {verdict: Retry, blame: Node, after: 2m, rule: lustre-down}
  - name: ended
    ended: {initContainer: preflight, reason: Error, message: no GPU, exitCode: 42}
    expect: {verdict: Retry, blame: Node, rule: gpu-preflight}
  - name: refused
    refused: {reason: UnexpectedAdmissionError, message: "Allocate failed due to rpc error: GPU is lost"}
    expect: {verdict: Retry}
  - name: waiting
    waiting: {container: train, reason: InvalidImageName, message: invalid reference format}
    expect: {verdict: Fail, blame: Job}
  - name: pod
    pod: {status: {phase: Pending}, spec: {nodeName: gpu-1}}
    events: [{type: Warning, reason: FailedMount, message: "mount.lustre: timed out"}]
    expect: {verdict: Retry, rule: lustre-down}
  - name: file
    file: pod.json
    podName: ml/train
    expect: {verdict: Fail}
