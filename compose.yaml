# POSTGRES_PASSWORD=$(openssl rand -hex 16) in .env, then: docker compose up --build --detach
x-winnowed: &winnowed
  build: .
  environment:
    WINNOWED_STORE: postgresql://winnowed:${POSTGRES_PASSWORD:?set it in .env}@postgres/winnowed
    WINNOWED_TRACE_KEY: ${WINNOWED_TRACE_KEY:-}
    WINNOWED_ALLOW_HOST: ${WINNOWED_ALLOW_HOST:-server}
  depends_on:
    postgres:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 45s

services:
  server:
    <<: *winnowed
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *winnowed
    command: [worker]
    healthcheck:
      disable: true

  postgres:
    image: pgvector/pgvector:0.8.1-pg18
    environment:
      POSTGRES_USER: winnowed
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    # A parallel HNSW build needs as much shared memory as maintenance_work_mem.
    command: [postgres, -c, shared_buffers=1GB, -c, maintenance_work_mem=512MB]
    shm_size: 1gb
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, winnowed]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  postgres:
