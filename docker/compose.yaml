# Candor on PostgreSQL. Keep both values: the database remembers its password, and clients need the token.
#   export CANDOR_ADMIN_TOKEN=$(openssl rand -hex 32) POSTGRES_PASSWORD=$(openssl rand -hex 16)
#   docker compose -f docker/compose.yaml up --build
name: candor

services:
  candor:
    build: { context: .., dockerfile: docker/Dockerfile }
    environment:
      CANDOR_ADMIN_TOKEN: ${CANDOR_ADMIN_TOKEN:?set it to 16 or more random characters}
      CANDOR_DATABASE_URL: postgres://candor:${POSTGRES_PASSWORD:?set it to random letters and digits}@postgres/candor
      CANDOR_DATA_DIR: /tmp/candor
    ports: ['127.0.0.1:4780:4780']
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    restart: unless-stopped
    stop_grace_period: 20s
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:4780/readyz']
      interval: 10s
      start_period: 30s

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: candor
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to random letters and digits}
    volumes: ['postgres:/var/lib/postgresql/data']
    restart: unless-stopped
    healthcheck:
      # Over TCP, because the first start runs a temporary server that listens only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, candor]
      interval: 2s
      retries: 30

volumes:
  postgres:
