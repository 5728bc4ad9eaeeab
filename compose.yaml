# PostgreSQL and two bot processes, each serving half of the Discord servers.
# Put DISCORD_TOKEN, a model key and POSTGRES_PASSWORD in .env, then: docker compose up --build -d
#
# moothall.toml and mcp_config.json go in ./config, and your own personas in ./config/personas.
# Docker makes both folders if they are missing.
# A model server on this machine is at http://host.docker.internal:PORT/v1.

x-settings: &settings
  # These beat .env, whose paths are the host's.
  MOOTHALL_HOME: /data
  MOOTHALL_CACHE: /data/cache
  MOOTHALL_PERSONAS: /personas
  MOOTHALL_MCP_CONFIG: ""
  MOOTHALL_DATABASE_URL: postgresql://moothall@postgres/moothall
  # Kept out of the address, where some characters would need escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
  MOOTHALL_SHARD_COUNT: "2"
  MOOTHALL_HEALTH_HOST: 0.0.0.0
  MOOTHALL_HEALTH_PORT: "8080"

x-shard: &shard
  build: .
  env_file: .env
  init: true
  # Moothall looks for its files in the working folder.
  working_dir: /config
  extra_hosts:
    - host.docker.internal:host-gateway
  # Not for ever: Discord resets the token of a bot that logs in 1,000 times in a day.
  restart: on-failure:10
  stop_grace_period: 30s
  depends_on:
    postgres:
      condition: service_healthy
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/healthz', timeout=4)"]
    interval: 30s
    timeout: 5s
    start_period: 2m

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: moothall
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: during its first start, a temporary server answers on the Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=moothall]
      interval: 5s
      retries: 12

  shard-0:
    <<: *shard
    environment:
      <<: *settings
      MOOTHALL_SHARD_IDS: "0"
    volumes:
      - shard-0:/data
      - ./config:/config:ro
      - ./config/personas:/personas:ro

  shard-1:
    <<: *shard
    environment:
      <<: *settings
      MOOTHALL_SHARD_IDS: "1"
    volumes:
      - shard-1:/data
      - ./config:/config:ro
      - ./config/personas:/personas:ro

volumes:
  postgres:
  shard-0:
  shard-1:
