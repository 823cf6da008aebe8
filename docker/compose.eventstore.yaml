# Adds EventStoreDB for the log. Read models stay in PostgreSQL.
#   docker compose -f docker/compose.yaml -f docker/compose.eventstore.yaml up --build
# A project of its own, so that it never meets read models that were made from the other log.
name: candor-eventstore

services:
  candor:
    environment:
      CANDOR_EVENTSTORE_URL: esdb://eventstore:2113?tls=false
    depends_on:
      eventstore: { condition: service_healthy }

  # It has no TLS and no passwords, so its port is not published.
  eventstore:
    image: eventstore/eventstore:24.10
    environment:
      EVENTSTORE_INSECURE: 'true'
      EVENTSTORE_RUN_PROJECTIONS: None
    volumes: ['eventstore:/var/lib/eventstore']
    restart: unless-stopped
    healthcheck:
      test: [CMD, curl, --fail, --silent, 'http://127.0.0.1:2113/health/live']
      interval: 2s
      retries: 60

volumes:
  eventstore:
