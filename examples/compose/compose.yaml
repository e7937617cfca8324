name: pinlatch

services:
  gateway:
    build: ../..
    init: true # reaps what stdio servers leave behind
    depends_on:
      ledger: { condition: service_healthy }
    environment:
      TOOLS_URL: ${TOOLS_URL:?give the URL of your MCP server}
      DATABASE_URL: postgres://pinlatch@ledger/pinlatch
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password}
      # With no value here, each is passed on if it is set.
      PINLATCH_SECRET_KEY:
      PINLATCH_METRICS_TOKEN:
      OTEL_EXPORTER_OTLP_ENDPOINT:
    # The folder and not its files, so that an edit reaches the running gateway.
    volumes: ["./config:/etc/pinlatch"]
    ports: ["127.0.0.1:8080:8080"]
    mem_limit: 2g
    # Longer than a server's `timeout`, which is 5m by default, so that a running write is recorded before the end.
    stop_grace_period: 6m
    restart: unless-stopped

  ledger:
    image: postgres:17
    environment:
      POSTGRES_USER: pinlatch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes: ["ledger:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=pinlatch]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  ledger:
