pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: "armada-running-with-service-0"
    namespace: "default"
    uid: "3404a338-c41b-4126-91b2-7b28e711d1f2"
    generation: 1
    creationTimestamp: "2026-12-26T21:07:13Z"
    labels: {"armada_job_id": "running-with-service", "armada_job_run_id": "00000000-0000-0001-0000-00000000002c", "armada_pod_count": "1", "armada_pod_number": "0", "armada_queue_id": "default"}
    annotations:
      Running: '2026-12-26T21:07:16.754883Z'
      armada_jobset_id: 'default'
      armada_owner: 'slipway'
      armadaproject.io/pool: 'default'
      associated_ingresses_count: '0'
      associated_services_count: '1'
      has_ingress: 'true'
      ingress_reported: '2026-12-26T21:07:16.754883Z'
  spec: {"containers": [{"name": "main", "image": "busybox", "command": ["sh", "-c", "sleep infinity"], "ports": [{"containerPort": 80, "protocol": "TCP"}], "env": [{"name": "ARMADA_JOB_ID", "value": "running-with-service"}, {"name": "ARMADA_QUEUE", "value": "default"}, {"name": "ARMADA_JOB_SET_ID", "value": "default"}], "resources": {"limits": {"cpu": "50m", "memory": "64Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": "Always"}], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "dnsPolicy": "ClusterFirst", "nodeSelector": {"kubernetes.io/hostname": "node-2"}, "nodeName": "node-2", "securityContext": {}, "schedulerName": "default-scheduler", "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}, {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}], "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"}
  status:
    phase: "Running"
    conditions: [{"type": "PodReadyToStartContainers", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z"}, {"type": "Initialized", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:14Z"}, {"type": "Ready", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z"}, {"type": "ContainersReady", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:16Z"}, {"type": "PodScheduled", "status": "True", "lastProbeTime": null, "lastTransitionTime": "2026-12-26T21:07:14Z"}]
    hostIP: "192.0.2.1"
    startTime: "2026-12-26T21:07:14Z"
    containerStatuses: [{"name": "main", "state": {"running": {"startedAt": "2026-12-26T21:07:15Z"}}, "lastState": {}, "ready": true, "restartCount": 0, "image": "busybox", "imageID": "sha256:0000000000000000000000000000000000000000000000000000000000000001", "containerID": "containerd://3404a338c41b412691b27b28e711d1f200000000000000000000000000000000", "started": true}]
    qosClass: "Guaranteed"
then:
  count: 0
  events: []
  finalizer: false
  successor: null
