# ConSUM on NVIDIA GPUs:  HF_TOKEN=hf_... docker compose up --build --wait
# docs/deployment.md has the variables, and the GPU memory that each container needs.
name: consum

x-settings: &settings
  CONSUM_PROFILE: ${CONSUM_PROFILE:-full}
  CONSUM_METRICS: ${CONSUM_METRICS-fenice,fizz}
  CONSUM_LLM_URL: http://vllm:8000/v1
  CONSUM_LLM_MODEL: &llm meta-llama/Meta-Llama-3-8B-Instruct
  HF_HUB_OFFLINE: &offline ${HF_HUB_OFFLINE:-0}

x-service-settings: &service-settings
  <<: *settings
  CONSUM_DEVICE: cuda
  # Only the other containers can reach a model service.
  CONSUM_ALLOW_NO_KEYS: "true"

x-container: &container
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

x-http: &http
  <<: *container
  init: true
  # Longer than CONSUM_DRAIN_S.
  stop_grace_period: 130s
  healthcheck: &ready
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
    interval: 10s
    timeout: 5s
    # The first start downloads the models.
    start_period: 60m

x-consum: &consum
  <<: *http
  read_only: true
  tmpfs: [/tmp]
  env_file:
    - { path: consum.env, required: false }

x-model-service: &model-service
  <<: *consum
  build: .
  # Triton loads what it compiles from there, and Docker's default is noexec.
  tmpfs: ["/tmp:exec"]
  volumes: [models:/models]
  # vLLM sizes its cache by watching the GPU's memory as it starts, so it starts alone.
  depends_on:
    vllm: { condition: service_healthy }
  deploy:
    resources:
      reservations:
        devices:
          - { driver: nvidia, device_ids: ["${SERVICES_GPU:-0}"], capabilities: [gpu] }

services:
  gateway:
    <<: *consum
    extends:
      file: docker/publish.yml
      service: gateway${CONSUM_API_KEYS:+-with-keys}
    build: { context: ., args: { IMAGE: gateway } }
    command: serve gateway --host 0.0.0.0
    environment:
      <<: *settings
      CONSUM_REDIS_URL: redis://redis:6379
      CONSUM_GENERATOR_URL: http://generator:8000
      CONSUM_CONSISTENCY_URL: http://fenice:8000
      CONSUM_METRIC_URLS: fizz=http://fizz:8000
      CONSUM_UTILITY_URL: http://utility:8000
      CONSUM_CONTROLLABLE_URL: http://controllable:8000
    depends_on: [redis, generator, fenice, fizz, utility, controllable]

  generator:
    <<: *model-service
    command: serve generator --host 0.0.0.0
    environment: { <<: *service-settings, CONSUM_WARM: writer }

  # `support` and `completeness` are served here too.
  fenice:
    <<: *model-service
    command: serve consistency --host 0.0.0.0
    environment: { <<: *service-settings, CONSUM_WARM: "fenice,support" }

  fizz:
    <<: *model-service
    command: serve consistency --host 0.0.0.0
    environment: { <<: *service-settings, CONSUM_WARM: fizz }

  utility:
    <<: *model-service
    command: serve utility --host 0.0.0.0
    environment: { <<: *service-settings, CONSUM_WARM: menli }

  controllable:
    <<: *model-service
    command: serve controllable --host 0.0.0.0
    environment: { <<: *service-settings, CONSUM_WARM: controllable }

  vllm:
    <<: *http
    build: { context: ., dockerfile: docker/vllm.Dockerfile }
    command:
      - *llm
      - --revision=8afb486c1db24fe5011ec46dfbe5b5dccdb575c2
      - --generation-config=vllm
      - --gpu-memory-utilization=${VLLM_GPU_SHARE:-0.45}
    environment:
      HF_TOKEN_PATH: /run/secrets/hub_token
      HF_HUB_OFFLINE: *offline
    secrets: [hub_token]
    volumes: [models:/models]
    shm_size: 2gb
    healthcheck:
      <<: *ready
      test: [CMD, python3, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health')"]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, device_ids: ["${VLLM_GPU:-0}"], capabilities: [gpu] }

  # A cache only: nothing is written to disk.
  redis:
    <<: *container
    image: redis:8.2-alpine
    user: redis
    read_only: true
    command: redis-server --save "" --maxmemory 512mb --maxmemory-policy allkeys-lru
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 10s
      timeout: 5s

volumes:
  models:

secrets:
  hub_token:
    environment: HF_TOKEN
