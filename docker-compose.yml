# docs/deployment.md says how to fill .env.
name: athena

x-service: &service
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-timing: &timing
  interval: 10s
  timeout: 5s
  start_period: 2m

x-stores: &stores
  postgres: { condition: service_healthy }
  valkey: { condition: service_healthy }

x-settings: &settings
  ATHENA_DATABASE_URL: postgresql://athena:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/athena
  ATHENA_REDIS_URL: redis://:${VALKEY_PASSWORD:?set it in .env}@valkey:6379
  ATHENA_BLOB_URL: file:///var/lib/athena-blobs

services:
  postgres:
    <<: *service
    command: [athena, postgres, --host, 0.0.0.0, --port, "5432"]
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/athena"]
    healthcheck:
      <<: *timing
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, athena]

  # No volume: Postgres holds all pending work.
  valkey:
    <<: *service
    command:
      - sh
      - -c
      - exec valkey-server --bind 0.0.0.0 --port 6379 --save "" --requirepass "$$REDISCLI_AUTH"
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?set it in .env}
    healthcheck:
      <<: *timing
      test: [CMD, valkey-cli, -e, -p, "6379", ping]

  api:
    <<: *service
    command: [athena, serve, --no-worker, --host, 0.0.0.0, --port, "8080"]
    environment:
      <<: *settings
      ATHENA_JWT_SECRET: ${ATHENA_JWT_SECRET:?set it in .env}
      ATHENA_JWT_OTHER_SECRET: ${ATHENA_JWT_OTHER_SECRET:-}
      ATHENA_PUBLIC_URL: ${ATHENA_PUBLIC_URL:-}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["blobs:/var/lib/athena-blobs"]
    depends_on: *stores
    healthcheck:
      <<: *timing
      test:
        - CMD
        - python
        - -c
        - import httpx; httpx.get("http://127.0.0.1:8080/health", trust_env=False).raise_for_status()

  worker:
    <<: *service
    command: [athena, worker, --heartbeat, /var/lib/athena/heartbeat]
    environment: *settings
    volumes: ["blobs:/var/lib/athena-blobs"]
    depends_on: *stores
    healthcheck:
      <<: *timing
      test: [CMD-SHELL, "find /var/lib/athena/heartbeat -mmin -1 | grep -q ."]

volumes:
  database:
  blobs:
