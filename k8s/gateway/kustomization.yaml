apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../workload]
nameSuffix: -gateway
labels:
  - { pairs: { app: gateway }, includeSelectors: true }
patches:
  - path: deployment.yaml
  - target: { kind: HorizontalPodAutoscaler }
    patch: |
      - { op: replace, path: /spec/minReplicas, value: 2 }
      - { op: replace, path: /spec/metrics/0/pods/target/averageValue, value: "16" }
