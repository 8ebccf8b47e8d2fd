apiVersion: apps/v1
kind: Deployment
metadata:
  name: consum
spec:
  template:
    spec:
      containers:
        - name: main
          image: consum-vllm:0.1.0
          args:
            - $(CONSUM_LLM_MODEL)
            - --revision=8afb486c1db24fe5011ec46dfbe5b5dccdb575c2
            - --generation-config=vllm
            - --gpu-memory-utilization=$(LLM_GPU_SHARE)
          env:
            - name: HF_TOKEN
              valueFrom:
                secretKeyRef: { name: secrets, key: HF_TOKEN }
          # vLLM opens its port only once the model is downloaded and loaded.
          startupProbe:
            httpGet: { path: /health }
            failureThreshold: 720
          livenessProbe:
            httpGet: { path: /health }
          readinessProbe:
            httpGet: { path: /health }
          resources:
            requests: { cpu: "4", memory: 16Gi }
            limits: { memory: 32Gi }
          securityContext:
            # It compiles kernels into its home folder.
            readOnlyRootFilesystem: false
          volumeMounts:
            - { name: shared-memory, mountPath: /dev/shm }
      volumes:
        - name: shared-memory
          emptyDir: { medium: Memory, sizeLimit: 2Gi }
