# ConSUM with no GPU and no vLLM:  docker compose -f docker-compose.cpu.yml up --build --wait
# Each container is that of docker-compose.yml, with the changes below.
name: consum-cpu

x-settings: &settings
  CONSUM_PROFILE: ${CONSUM_PROFILE:-quick}
  CONSUM_DEVICE: cpu
  CONSUM_LLM_URL: ${CONSUM_LLM_URL:-}
  CONSUM_LLM_MODEL: ${CONSUM_LLM_MODEL:-}

x-model-service: &model-service
  # The containers share the cores, so an idle thread should sleep, not spin.
  environment: { <<: *settings, OMP_WAIT_POLICY: PASSIVE }
  build:
    args: { PIP_EXTRA_INDEX_URL: "https://download.pytorch.org/whl/cpu" }
  deploy: !reset
  depends_on: !reset

services:
  gateway:
    extends: { file: docker-compose.yml, service: gateway }
    environment: *settings
  generator:
    extends: { file: docker-compose.yml, service: generator }
    <<: *model-service
  fenice:
    extends: { file: docker-compose.yml, service: fenice }
    <<: *model-service
  fizz:
    extends: { file: docker-compose.yml, service: fizz }
    <<: *model-service
  utility:
    extends: { file: docker-compose.yml, service: utility }
    <<: *model-service
  controllable:
    extends: { file: docker-compose.yml, service: controllable }
    <<: *model-service
  redis:
    extends: { file: docker-compose.yml, service: redis }

volumes:
  models:
