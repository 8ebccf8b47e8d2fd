apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: consum
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: consum }
  minReplicas: 1
  maxReplicas: 4
  metrics:
    - type: Pods
      pods:
        metric: { name: consum_queue_depth }
        target: { type: AverageValue, averageValue: "4" }
  behavior:
    # A pod is slow to load its models, so one that has is worth keeping for a while.
    scaleDown: { stabilizationWindowSeconds: 600 }
