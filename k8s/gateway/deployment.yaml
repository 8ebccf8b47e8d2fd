apiVersion: apps/v1
kind: Deployment
metadata:
  name: consum
spec:
  template:
    spec:
      containers:
        - name: main
          image: consum-gateway:0.1.0
          args: [serve, gateway, --host, 0.0.0.0]
          env:
            - name: CONSUM_API_KEYS
              valueFrom:
                secretKeyRef: { name: secrets, key: CONSUM_API_KEYS }
            - { name: CONSUM_REDIS_URL, value: "redis://consum-redis:6379" }
            - { name: CONSUM_GENERATOR_URL, value: "http://consum-generator:8000" }
            - { name: CONSUM_CONSISTENCY_URL, value: "http://consum-fenice:8000" }
            - { name: CONSUM_METRIC_URLS, value: "fizz=http://consum-fizz:8000" }
            - { name: CONSUM_UTILITY_URL, value: "http://consum-utility:8000" }
            - { name: CONSUM_CONTROLLABLE_URL, value: "http://consum-controllable:8000" }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: gateway }
