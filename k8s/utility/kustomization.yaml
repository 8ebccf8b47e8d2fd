apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../workload]
components: [../gpu]
nameSuffix: -utility
labels:
  - { pairs: { app: utility }, includeSelectors: true }
patches:
  - path: deployment.yaml
