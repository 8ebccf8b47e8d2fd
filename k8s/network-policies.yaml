# Only the gateway checks API keys, so nothing else may be open to the cluster.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: closed-by-default
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    # Within the namespace, the receiver's policy decides.
    - to:
        - podSelector: {}
    - ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: anyone-to-gateway
spec:
  podSelector:
    matchLabels: { app: gateway }
  ingress:
    - ports: [{ port: 8000 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway-to-services
spec:
  podSelector:
    matchExpressions:
      - { key: app, operator: In, values: [generator, fenice, fizz, utility, controllable, redis] }
  ingress:
    - from:
        - podSelector:
            matchLabels: { app: gateway }
      ports: [{ port: 8000 }, { port: 6379 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: services-to-vllm
spec:
  podSelector:
    matchLabels: { app: vllm }
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - { key: app, operator: In, values: [generator, fenice, fizz] }
      ports: [{ port: 8000 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: prometheus-to-all
spec:
  podSelector: {}
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
          podSelector:
            matchLabels: { app.kubernetes.io/name: prometheus }
      ports: [{ port: 8000 }]
---
# Delete this one once the model cache is full, and no pod can reach the internet.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: model-downloads
spec:
  podSelector:
    matchLabels: { runs-on: gpu }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 443 }]
