apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../workload]
components: [../gpu]
nameSuffix: -generator
labels:
  - { pairs: { app: generator }, includeSelectors: true }
patches:
  - path: deployment.yaml
