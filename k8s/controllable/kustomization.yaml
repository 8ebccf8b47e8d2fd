apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../workload]
components: [../gpu]
nameSuffix: -controllable
labels:
  - { pairs: { app: controllable }, includeSelectors: true }
patches:
  - path: deployment.yaml
