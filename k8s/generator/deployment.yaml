apiVersion: apps/v1
kind: Deployment
metadata:
  name: consum
spec:
  template:
    spec:
      containers:
        - name: main
          args: [serve, generator, --host, 0.0.0.0]
          env:
            - { name: CONSUM_WARM, value: "writer" }
            - { name: CONSUM_DEVICE, value: cuda }
            - { name: CONSUM_ALLOW_NO_KEYS, value: "true" }
