# A batch run in 8 shards, against the gateway of k8s/. docs/batch.md shows how to use it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: consum

resources: [data.yaml, job.yaml]
