# Sortiment on one server. docs/deployment.md says what .env must hold.
name: sortiment

x-sortiment: &sortiment
  image: sortiment:cpu
  pull_policy: never
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://sortiment:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/sortiment
    REDIS_URL: redis://redis:6379/0
    SORTIMENT_SECRET_KEY: ${SORTIMENT_SECRET_KEY:?Set it in .env}
  env_file:
    - path: .env
      required: false
  volumes:
    - home:/data
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  migrate:
    <<: *sortiment
    build:
      context: .
      target: cpu
    command: [migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *sortiment
    command: [web, --host, 0.0.0.0, --port, "8000", --processes, "${WEB_PROCESSES:-2}"]
    ports:
      - 127.0.0.1:${WEB_PORT:-8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/health", timeout=5)
      interval: 15s
      start_period: 30s

  cpu-worker:
    <<: *sortiment
    command: [worker, --queue, cpu, --no-scheduler]

  # On the processor, until compose.gpu.yaml gives it a GPU.
  gpu-worker:
    <<: *sortiment
    command: [worker, --queue, gpu, --no-scheduler]

  scheduler:
    <<: *sortiment
    command: [scheduler]

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    command: [postgres, -c, max_connections=300, -c, shared_buffers=1GB]
    shm_size: 1gb
    environment:
      POSTGRES_USER: sortiment
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # By TCP: while the image sets up a new database, only the socket answers.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sortiment]
      interval: 5s
      start_period: 60s

  # Messages only wake workers, so nothing is saved.
  redis:
    image: redis:7-bookworm
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  database:
  home:
