apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../workload]
components: [../gpu]
nameSuffix: -fizz
labels:
  - { pairs: { app: fizz }, includeSelectors: true }
patches:
  - path: deployment.yaml
