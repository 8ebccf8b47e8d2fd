# Where the gateway's port is published. docker-compose.yml takes the second when there are keys.
services:
  gateway:
    ports: ["127.0.0.1:${CONSUM_PORT:-8000}:8000"]
    environment:
      CONSUM_ALLOW_NO_KEYS: "true"
      # Otherwise any web page could reach it, by pointing its own name at loopback.
      CONSUM_ALLOWED_HOSTS: localhost
  gateway-with-keys:
    ports: ["${CONSUM_BIND:-0.0.0.0}:${CONSUM_PORT:-8000}:8000"]
    environment:
      CONSUM_API_KEYS: ${CONSUM_API_KEYS:-}
