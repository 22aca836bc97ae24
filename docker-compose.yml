# The whole platform on one machine. docs/deployment.md is its manual.
#
#   docker compose up -d                             console on http://localhost:8080, Grafana on http://localhost:3000
#   docker compose --profile demo up -d              the same, with made-up cases and a scripted model
#   docker compose up -d --scale consultation=3      more replicas of a stage
#   docker compose exec gateway cat /secrets/gateway/admin-key
#   docker compose exec grafana cat /secrets/grafana/admin-password
name: consilium

x-image: &image
  image: consilium:local
  # Only `secrets` builds it.
  pull_policy: never
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-environment: &environment
  CONSILIUM_DATA_DIR: /data
  CONSILIUM_AUDIT_KEY_DIR: /keys
  CONSILIUM_DATABASE_URL_FILE: /secrets/services/database-url
  CONSILIUM_KAFKA_BROKERS: kafka:19092
  CONSILIUM_ELASTICSEARCH_URL: http://elasticsearch:9200
  CONSILIUM_ELASTICSEARCH_USERNAME: elastic
  CONSILIUM_ELASTICSEARCH_PASSWORD_FILE: /secrets/services/search-password
  CONSILIUM_GATEWAY_HOST: 0.0.0.0
  # From your shell or .env. Without them the rules panel sits.
  CONSILIUM_LLM_URL: ${CONSILIUM_LLM_URL:-}
  CONSILIUM_LLM_MODEL: ${CONSILIUM_LLM_MODEL:-}
  CONSILIUM_LLM_API_KEY: ${CONSILIUM_LLM_API_KEY:-}
  # So do the others of this form. An empty one counts as not set.
  CONSILIUM_FEED_SOURCES: ${CONSILIUM_FEED_SOURCES:-}
  CONSILIUM_INPUT_TIMEZONE: ${CONSILIUM_INPUT_TIMEZONE:-}
  CONSILIUM_OUTLETS_PUBLIC_URL: ${CONSILIUM_OUTLETS_PUBLIC_URL:-}
  CONSILIUM_OUTLETS_OLD_AFTER_HOURS: ${CONSILIUM_OUTLETS_OLD_AFTER_HOURS:-}
  CONSILIUM_OUTLETS_SYSTEMS: ${CONSILIUM_OUTLETS_SYSTEMS:-}
  CONSILIUM_FHIR_PROBABILITY: ${CONSILIUM_FHIR_PROBABILITY:-}
  OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}
  OTEL_EXPORTER_OTLP_HEADERS: ${OTEL_EXPORTER_OTLP_HEADERS:-}
  OTEL_TRACES_SAMPLER_ARG: ${OTEL_TRACES_SAMPLER_ARG:-}
  # For downloads of models and of the trainer's packages, and never for patients' data.
  HTTPS_PROXY: ${HTTPS_PROXY:-}
  NO_PROXY: ${NO_PROXY:-}
  HF_ENDPOINT: ${HF_ENDPOINT:-}

# The stages that call the panel also know where the demo's model is. Only the demo's cases are pinned to it.
x-panel-environment: &panel-environment
  <<: *environment
  CONSILIUM_LLM_PROVIDERS: '{"demo": {"url": "http://scripted-model:8000/v1"}}'
  # Made up, so that the cost panels move.
  CONSILIUM_LLM_PRICES: '{"demo/scripted": {"prompt": 0.5, "completion": 2}}'

x-service: &service
  <<: *image
  environment: *environment
  volumes:
    - data:/data
    - cache:/cache
    - keys:/keys
    - services-secrets:/secrets/services:ro
  depends_on:
    migrate: { condition: service_completed_successfully }
    kafka: { condition: service_healthy }
    elasticsearch: { condition: service_healthy }
  extra_hosts: ['host.docker.internal:host-gateway']
  restart: unless-stopped
  # Longer than kafka.drainSeconds and the last publish together.
  stop_grace_period: 60s
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
    interval: 15s
    timeout: 10s
    start_period: 90s

x-after-secrets: &after-secrets
  secrets: { condition: service_completed_successfully }

services:
  secrets:
    <<: *image
    pull_policy: build
    build: { context: ., dockerfile: infra/Dockerfile, args: [HTTP_PROXY, HTTPS_PROXY, NO_PROXY, HF_ENDPOINT, ENCODER] }
    entrypoint: [node, dist/infra/compose/make-secrets.js]
    command: [/secrets, 'postgres:5432/consilium']
    network_mode: none
    volumes:
      # A new volume is filled from the image by its first container, which must not be ten at once.
      - cache:/cache
      - postgres-secrets:/secrets/postgres
      - services-secrets:/secrets/services
      - gateway-secrets:/secrets/gateway
      - search-secrets:/secrets/search
      - grafana-secrets:/secrets/grafana

  # The only use of the tables' owner. The services' role can add events, but neither change nor delete them.
  migrate:
    <<: *image
    command: [migrate, --grant, consilium_service]
    environment:
      CONSILIUM_DATA_DIR: /tmp
      CONSILIUM_DATABASE_URL_FILE: /secrets/postgres/owner-url
    volumes: ['postgres-secrets:/secrets/postgres:ro']
    depends_on:
      postgres: { condition: service_healthy }

  gateway:
    <<: *service
    command: [serve, gateway, --port, '8080']
    environment:
      <<: *environment
      CONSILIUM_GATEWAY_AUTH: keys
      CONSILIUM_GATEWAY_ADMIN_KEY_FILE: /secrets/gateway/admin-key
      CONSILIUM_OIDC_ISSUER: ${CONSILIUM_OIDC_ISSUER:-}
      CONSILIUM_OIDC_AUDIENCE: ${CONSILIUM_OIDC_AUDIENCE:-}
      CONSILIUM_OIDC_CLIENT_ID: ${CONSILIUM_OIDC_CLIENT_ID:-}
      CONSILIUM_OIDC_CLIENT_SECRET: ${CONSILIUM_OIDC_CLIENT_SECRET:-}
      CONSILIUM_OIDC_SCOPES: ${CONSILIUM_OIDC_SCOPES:-}
      CONSILIUM_OIDC_NAME_CLAIMS: ${CONSILIUM_OIDC_NAME_CLAIMS:-}
      CONSILIUM_OIDC_ROLES_CLAIM: ${CONSILIUM_OIDC_ROLES_CLAIM:-}
      CONSILIUM_OIDC_ROLES: ${CONSILIUM_OIDC_ROLES:-}
      CONSILIUM_OIDC_WARDS_CLAIM: ${CONSILIUM_OIDC_WARDS_CLAIM:-}
      CONSILIUM_OIDC_REQUIRE_WARDS: ${CONSILIUM_OIDC_REQUIRE_WARDS:-}
      CONSILIUM_CDS_ISSUER: ${CONSILIUM_CDS_ISSUER:-}
      CONSILIUM_CDS_JWKS_URL: ${CONSILIUM_CDS_JWKS_URL:-}
    volumes:
      - data:/data
      - cache:/cache
      - keys:/keys
      - services-secrets:/secrets/services:ro
      - gateway-secrets:/secrets/gateway:ro
    ports: ['127.0.0.1:8080:8080']

  intake:
    <<: *service
    command: [serve, intake, --port, '8080']
    environment:
      <<: *environment
      CONSILIUM_SCHEMA_REGISTRY_URL: ${CONSILIUM_SCHEMA_REGISTRY_URL:-}
      CONSILIUM_SCHEMA_REGISTRY_USERNAME: ${CONSILIUM_SCHEMA_REGISTRY_USERNAME:-}
      CONSILIUM_SCHEMA_REGISTRY_PASSWORD: ${CONSILIUM_SCHEMA_REGISTRY_PASSWORD:-}

  evidence:
    <<: *service
    command: [serve, evidence, --port, '8080']

  routing:
    <<: *service
    command: [serve, routing, --port, '8080']

  consultation:
    <<: *service
    command: [serve, consultation, --port, '8080']
    environment: *panel-environment

  consensus:
    <<: *service
    command: [serve, consensus, --port, '8080']
    environment: *panel-environment

  fusion:
    <<: *service
    command: [serve, fusion, --port, '8080']

  diagnosis:
    <<: *service
    command: [serve, diagnosis, --port, '8080']

  board:
    <<: *service
    command: [serve, board, --port, '8080']

  mllp:
    <<: *service
    profiles: [mllp]
    command: [serve, mllp, --port, '8080']
    environment:
      <<: *environment
      CONSILIUM_MLLP_HOST: 0.0.0.0
      CONSILIUM_MLLP_PORT: '2575'
      CONSILIUM_MLLP_WARDS: ${CONSILIUM_MLLP_WARDS:-}
    ports: ['127.0.0.1:2575:2575']

  webhook:
    <<: *service
    profiles: [webhook]
    command: [serve, webhook, --port, '8080']
    environment:
      <<: *environment
      CONSILIUM_WEBHOOK_URL: ${CONSILIUM_WEBHOOK_URL:-}
      CONSILIUM_WEBHOOK_SECRET: ${CONSILIUM_WEBHOOK_SECRET:-}
      CONSILIUM_WEBHOOK_FROM_URGENCY: ${CONSILIUM_WEBHOOK_FROM_URGENCY:-}
      CONSILIUM_WEBHOOK_FROM_BAND: ${CONSILIUM_WEBHOOK_FROM_BAND:-}

  fhir:
    <<: *service
    profiles: [fhir]
    command: [serve, fhir, --port, '8080']
    environment:
      <<: *environment
      CONSILIUM_FHIR_URL: ${CONSILIUM_FHIR_URL:-}
      CONSILIUM_FHIR_TOKEN: ${CONSILIUM_FHIR_TOKEN:-}
      CONSILIUM_FHIR_CLIENT_ID: ${CONSILIUM_FHIR_CLIENT_ID:-}
      CONSILIUM_FHIR_PRIVATE_KEY: ${CONSILIUM_FHIR_PRIVATE_KEY:-}
      CONSILIUM_FHIR_KEY_ID: ${CONSILIUM_FHIR_KEY_ID:-}
      CONSILIUM_FHIR_TOKEN_URL: ${CONSILIUM_FHIR_TOKEN_URL:-}
      CONSILIUM_FHIR_SCOPE: ${CONSILIUM_FHIR_SCOPE:-}

  postgres:
    image: postgres:17
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: consilium
      POSTGRES_DB: consilium
      POSTGRES_PASSWORD_FILE: /secrets/postgres/owner-password
      SERVICE_PASSWORD_FILE: /secrets/postgres/service-password
    volumes:
      - postgres:/var/lib/postgresql/data
      - postgres-secrets:/secrets/postgres:ro
      - ./infra/compose/service-role.sql:/docker-entrypoint-initdb.d/service-role.sql:ro
    depends_on: *after-secrets
    restart: unless-stopped
    healthcheck:
      # Over TCP, which opens only after the first start's scripts have run.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, consilium]
      interval: 5s
      start_period: 60s

  kafka:
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: '1'
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: SERVICES://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: SERVICES://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: SERVICES:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: SERVICES
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: '1'
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: '1'
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: '1'
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: '0'
      KAFKA_HEAP_OPTS: -Xms512m -Xmx512m
    volumes: ['kafka:/var/lib/kafka/data']
    ports: ['127.0.0.1:9092:9092']
    restart: unless-stopped
    healthcheck:
      test: [CMD, bash, -c, 'exec 3<>/dev/tcp/127.0.0.1/19092']
      interval: 5s
      start_period: 120s

  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:9.4.3
    environment:
      discovery.type: single-node
      xpack.security.enabled: 'true'
      xpack.security.http.ssl.enabled: 'false'
      xpack.ml.enabled: 'false'
      ingest.geoip.downloader.enabled: 'false'
      ELASTIC_PASSWORD_FILE: /secrets/search/password
      ES_JAVA_OPTS: -Xms512m -Xmx512m
    volumes:
      - elasticsearch:/usr/share/elasticsearch/data
      - search-secrets:/secrets/search:ro
    depends_on: *after-secrets
    restart: unless-stopped
    healthcheck:
      test:
        - CMD-SHELL
        - curl -fsS -u "elastic:$$(cat /secrets/search/password)" "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"
      interval: 10s
      timeout: 10s
      start_period: 180s

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./infra/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    # While `fhir` is not running, that name must not find fhir.YOUR-DOMAIN.
    dns_search: ['.']
    ports: ['127.0.0.1:9090:9090']
    restart: unless-stopped
    healthcheck:
      test: [CMD, wget, -q, --spider, 'http://127.0.0.1:9090/-/ready']
      interval: 15s
      start_period: 30s

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /secrets/grafana/admin-password
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/consilium-feed.json
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
      GF_ANALYTICS_CHECK_FOR_UPDATES: 'false'
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: 'false'
      GF_NEWS_NEWS_FEED_ENABLED: 'false'
      GF_PLUGINS_PREINSTALL_DISABLED: 'true'
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: 'true'
      GF_SECURITY_DISABLE_GRAVATAR: 'true'
    volumes:
      - ./infra/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./infra/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
      - grafana-secrets:/secrets/grafana:ro
    depends_on: *after-secrets
    ports: ['127.0.0.1:3000:3000']
    restart: unless-stopped
    healthcheck:
      test: [CMD, wget, -q, --spider, 'http://127.0.0.1:3000/api/health']
      interval: 15s
      start_period: 60s

  # Makes up valid answers, and knows no medicine.
  scripted-model:
    <<: *image
    profiles: [demo]
    entrypoint: [node, dist/libs/llm/src/scripted/main.js]
    command: [--host, 0.0.0.0, --port, '8000', --delay-ms, '700', --failure-rate, '0.01', --invalid-rate, '0.02']
    depends_on: *after-secrets
    restart: unless-stopped
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8000/v1/models').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 15s
      timeout: 10s

  # A made-up case and a message of a made-up ward every two seconds, for an hour.
  demo:
    <<: *service
    profiles: [demo]
    entrypoint: [node, dist/infra/compose/demo.js]
    command: [--count, '1800', --every-ms, '2000']
    environment:
      <<: *panel-environment
      CONSILIUM_LLM_PROVIDER: demo
      CONSILIUM_LLM_MODEL: scripted
      # No other service lists this source, so none reports it as silent once the demo has ended.
      CONSILIUM_FEED_SOURCES: '{"demo": {}}'
    restart: 'no'

volumes:
  # A cache of bundles.
  data:
  # Models, beginning with the image's encoder, and the trainer's packages.
  cache:
  # The checkpoint key and the newest checkpoint. Back them up apart from the database.
  keys:
  postgres:
  kafka:
  elasticsearch:
  prometheus:
  grafana:
  postgres-secrets:
  services-secrets:
  gateway-secrets:
  search-secrets:
  grafana-secrets:
