apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../workload]
components: [../gpu]
nameSuffix: -fenice
labels:
  - { pairs: { app: fenice }, includeSelectors: true }
patches:
  - path: deployment.yaml
