# ConSUM on a cluster with NVIDIA GPUs. docs/deployment.md shows the overlay that gives it your
# registry and your secrets.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: consum

resources:
  - namespace.yaml
  - model-cache.yaml
  - network-policies.yaml
  - redis.yaml
  - gateway
  - generator
  - fenice
  - fizz
  - utility
  - controllable
  - vllm

configMapGenerator:
  - name: settings
    literals:
      - CONSUM_PROFILE=full
      - CONSUM_METRICS=fenice,fizz
      - CONSUM_LLM_URL=http://consum-vllm:8000/v1
      - CONSUM_LLM_MODEL=meta-llama/Meta-Llama-3-8B-Instruct
      # Of its card's memory, which time-slicing does not divide. 0.9 suits a card of its own.
      - LLM_GPU_SHARE=0.45
      - HF_HUB_OFFLINE=0

# While CONSUM_API_KEYS is empty, the gateway refuses to start.
secretGenerator:
  - name: secrets
    literals:
      - CONSUM_API_KEYS=
      - HF_TOKEN=
