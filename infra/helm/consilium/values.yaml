# docs/deployment.md is the manual. The chart makes no Secret: each one named here must exist.

image:
  # Built from infra/Dockerfile, and pushed to your registry.
  repository: consilium
  # Default: the chart's appVersion. `TAG@sha256:...` pins a digest.
  tag: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

database:
  secret: consilium-database
  # The key of that Secret with the address for the services' role.
  urlKey: url

# A job that creates or upgrades the tables before each install and upgrade. Only it gets the owner's address.
migration:
  enabled: true
  secret: consilium-database
  ownerUrlKey: owner-url
  serviceRole: consilium_service
  deadlineSeconds: 1800

kafka:
  # Required: `host:port` of each. TLS, SASL and the rest go under settings.kafka.
  brokers: []

# Holds signing-key.pem and public-key.pem, and after a rotation succession-*.json.
signingKeySecret: consilium-signing-key

# Every service's consilium.yaml. A change restarts the pods one at a time.
settings: {}

# Settings that are secret, each mounted as a file:
#   CONSILIUM_KAFKA_PASSWORD: { name: consilium-kafka, key: password }
secrets: {}

# Further variables, as in a container's `env`.
env: []

# For a bundle, the text encoder, or a certificate authority. The migration job gets them too.
volumes: []
volumeMounts: []

gateway:
  # The gateway starts only with this, with sign-on, or once `consilium keys create` has made a key. `null` for none.
  adminKey: { name: consilium-gateway, key: admin-key }
  ingress:
    # Turns the Ingress on.
    host: ''
    className: ''
    tlsSecret: ''
    annotations: {}

signOn:
  # Turns single sign-on on. Claims and roles go under settings.oidc.
  issuer: ''
  audience: ''
  clientId: ''
  # { name, key }, only for a provider that does not allow a public client.
  clientSecret: null

traces:
  # An OTLP collector over HTTP, such as http://collector.monitoring:4318. It turns traces on.
  endpoint: ''

# The HL7 v2 listener.
mllp:
  enabled: false
  port: 2575
  serviceType: ClusterIP
  annotations: {}

webhook:
  # Turns the service on.
  url: ''
  secret: { name: consilium-webhook, key: secret }

fhir:
  # Turns the service on. Its credentials go under services.fhir.secrets.
  url: ''

# What each service has, unless its entry below says otherwise.
defaults:
  replicas: 2
  resources:
    requests: { cpu: 100m, memory: 384Mi }
    limits: { memory: 1Gi }
  # Only for this service, beside the lists above.
  env: []
  secrets: {}

# `replicas: 0` leaves one out.
services:
  gateway: {}
  intake:
    resources: { requests: { cpu: 500m, memory: 768Mi }, limits: { memory: 2Gi } }
  evidence:
    resources: { requests: { cpu: 500m, memory: 768Mi }, limits: { memory: 2Gi } }
  routing: {}
  consultation:
    resources: { requests: { cpu: 250m, memory: 768Mi }, limits: { memory: 2Gi } }
  consensus: {}
  fusion:
    resources: { requests: { cpu: 250m, memory: 768Mi }, limits: { memory: 2Gi } }
  diagnosis: { replicas: 1 }
  board: { replicas: 1 }
  mllp: {}
  webhook: { replicas: 1 }
  fhir: { replicas: 1 }

pod:
  annotations: {}
  labels: {}
  serviceAccountName: ''
  nodeSelector: {}
  tolerations: []
  # The image's user. Set it to null where the cluster assigns one, as OpenShift does.
  user: 1000
  # The most that a pod's data folder may hold. It is only a cache, of bundles and the encoder.
  cacheSize: 2Gi

networkPolicy:
  enabled: true
  # Each is a NetworkPolicy's `from`. An empty list admits nobody.
  gatewayFrom:
    - podSelector: {}
    - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: ingress-nginx } }
  metricsFrom:
    - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } }
  mllpFrom: []
  # Whatever the pods may call, besides DNS. Add a `to` with your servers' addresses to each.
  egress:
    - ports: [{ port: 5432 }] # PostgreSQL
    - ports: [{ port: 9092 }, { port: 9093 }, { port: 9094 }] # Kafka
    - ports: [{ port: 9200 }] # Elasticsearch
    - ports: [{ port: 4318 }] # traces
    - ports: [{ port: 443 }] # the model, sign-on, the webhook and the FHIR server

monitoring:
  # These two need the Prometheus Operator, and are left out on a cluster that lacks it.
  serviceMonitor: true
  rules: true
  # Those that your Prometheus selects them by.
  labels: {}
  # For scraping a gateway that has settings.gateway.tlsCert.
  tlsConfig: {}
  # A ConfigMap of each dashboard, for Grafana's sidecar.
  dashboards: true
  dashboardLabels: { grafana_dashboard: '1' }
