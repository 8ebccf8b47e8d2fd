# Gives a workload a GPU and the model cache.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: consum
      spec:
        template:
          metadata:
            labels: { runs-on: gpu }
          spec:
            tolerations:
              - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
            containers:
              - name: main
                resources:
                  requests: { cpu: "2", memory: 6Gi }
                  limits: { memory: 8Gi, nvidia.com/gpu: 1 }
                volumeMounts:
                  - { name: models, mountPath: /models }
            volumes:
              - name: models
                persistentVolumeClaim: { claimName: models }
