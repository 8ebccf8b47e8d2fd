# Holds the input and the results. Resuming needs file locks, which NFS 4 and CephFS have.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: batch-data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 20Gi }
