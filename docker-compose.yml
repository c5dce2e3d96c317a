# docs/deployment.md explains this file.
name: rowcall

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # which, unlike the default, rotates its files

x-rowcall: &rowcall
  <<: *service
  build: .
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  extra_hosts: ["host.docker.internal:host-gateway"]

x-configured: &configured
  <<: *rowcall
  env_file:
    - path: .env
      required: false
  environment:
    ROWCALL_DATA_DIR: /data
    ROWCALL_REDIS_URL: redis://redis:6379/0
    ROWCALL_MODELS__HOST: http://ollama:11434
    ROWCALL_MODELS__ALLOW_REMOTE: "true" # it is the container below, on this machine
  volumes:
    - data:/data
    - type: bind
      source: ./rowcall.toml
      target: /etc/rowcall/rowcall.toml
      read_only: true
      bind:
        create_host_path: false

services:
  # Its health check is the image's. It doesn't wait for the models, since many questions need none.
  bot:
    <<: *configured
    ports: ["127.0.0.1:8760:8760"]
    depends_on:
      redis:
        condition: service_healthy
      ollama:
        condition: service_healthy

  # Downloads the models that the settings name, and ends.
  pull:
    <<: *configured
    command: [pull]
    restart: on-failure:5
    healthcheck:
      disable: true
    depends_on:
      ollama:
        condition: service_healthy

  # Writes rowcall.toml and .env here: docker compose run --rm --user "$(id -u):$(id -g)" init
  init:
    <<: *rowcall
    profiles: [init]
    entrypoint: [rowcall, init]
    restart: "no"
    healthcheck:
      disable: true
    volumes: [".:/etc/rowcall"]

  ollama:
    <<: *service
    image: ollama/ollama:0.24.0
    environment:
      OLLAMA_NO_CLOUD: "1"
    volumes: ["models:/root/.ollama"]
    healthcheck:
      test: [CMD, ollama, list]
      interval: 10s
      start_period: 30s

  redis:
    <<: *service
    image: redis:8-alpine
    command: [redis-server, --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 10s

  gotify:
    <<: *service
    profiles: [gotify]
    image: gotify/server:2.9.1
    ports: ["127.0.0.1:8080:80"]
    volumes: ["gotify:/app/data"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1/health"]
      interval: 30s

  # Made-up rows, at postgresql://rowcall:demo@demo/blog for the other containers alone.
  demo:
    <<: *service
    profiles: [demo]
    image: postgres:17-alpine
    environment:
      POSTGRES_DB: blog
      POSTGRES_PASSWORD: demo
    volumes:
      - demo:/var/lib/postgresql/data
      - ./deploy/demo.sql:/docker-entrypoint-initdb.d/demo.sql:ro
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1] # not the socket, which answers while the rows still load
      interval: 5s
      start_period: 30s

volumes:
  data:
  models:
  redis:
  gotify:
  demo:
