apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../workload]
components: [../gpu]
nameSuffix: -vllm
labels:
  - { pairs: { app: vllm }, includeSelectors: true }
patches:
  - path: deployment.yaml
  - target: { kind: HorizontalPodAutoscaler }
    patch: |
      - { op: replace, path: /spec/metrics/0/pods/metric/name, value: "vllm:num_requests_waiting" }
      - { op: replace, path: /spec/metrics/0/pods/target/averageValue, value: "16" }
