apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: consum
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {}
