apiVersion: batch/v1
kind: Job
metadata:
  name: consum-batch
spec:
  completionMode: Indexed
  # The N of --shard and --output below.
  completions: 8
  parallelism: 4
  # A new pod resumes its shard, and tries the error rows again.
  backoffLimitPerIndex: 3
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget, status: "True" }]
  template:
    metadata:
      labels: { app: batch }
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      # It is safe to kill at any moment.
      terminationGracePeriodSeconds: 1
      securityContext:
        runAsNonRoot: true
        runAsUser: 2000
        runAsGroup: 0
        fsGroup: 0
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: main
          # Parquet and xlsx need the consum-services image.
          image: consum-gateway:0.1.0
          args:
            - batch
            - /data/input.jsonl
            - --output=/data/output/$(SHARD)-of-8.jsonl
            - --shard=$(SHARD)/8
          env:
            - name: SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
            - { name: CONSUM_URL, value: "http://consum-gateway:8000" }
            - name: CONSUM_API_KEY
              valueFrom:
                secretKeyRef: { name: batch-key, key: CONSUM_API_KEY }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: data, persistentVolumeClaim: { claimName: batch-data } }
        - { name: tmp, emptyDir: {} }
