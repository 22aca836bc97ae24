{{/* A service's plain variables, as YAML. Takes `root` and `name`. An empty one is not set. */}}
{{- define "consilium.variables" -}}
{{- $values := .root.Values -}}
CONSILIUM_CONFIG: /etc/consilium/consilium.yaml
CONSILIUM_AUDIT_KEY_DIR: /run/consilium/signing-key
CONSILIUM_KAFKA_BROKERS: {{ join "," $values.kafka.brokers | required "Set kafka.brokers: the services talk through Kafka." | quote }}
OTEL_EXPORTER_OTLP_ENDPOINT: {{ quote $values.traces.endpoint }}
{{- if eq .name "gateway" }}
CONSILIUM_OIDC_ISSUER: {{ quote $values.signOn.issuer }}
CONSILIUM_OIDC_AUDIENCE: {{ quote $values.signOn.audience }}
CONSILIUM_OIDC_CLIENT_ID: {{ quote $values.signOn.clientId }}
{{- else if eq .name "mllp" }}
CONSILIUM_MLLP_HOST: 0.0.0.0
CONSILIUM_MLLP_PORT: {{ int $values.mllp.port | quote }}
{{- else if eq .name "webhook" }}
CONSILIUM_WEBHOOK_URL: {{ quote $values.webhook.url }}
{{- else if eq .name "fhir" }}
CONSILIUM_FHIR_URL: {{ quote $values.fhir.url }}
{{- end }}
{{- end -}}

{{/* A service's secret variables, as YAML. Takes `root`, `name` and `service`. */}}
{{- define "consilium.secrets" -}}
{{- $values := .root.Values -}}
{{- $own := dict
  "gateway" (dict "CONSILIUM_GATEWAY_ADMIN_KEY" $values.gateway.adminKey "CONSILIUM_OIDC_CLIENT_SECRET" $values.signOn.clientSecret)
  "webhook" (dict "CONSILIUM_WEBHOOK_SECRET" $values.webhook.secret) -}}
{{- $all := dict "CONSILIUM_DATABASE_URL" (dict "name" $values.database.secret "key" $values.database.urlKey) -}}
{{- range list $values.secrets (get $own .name | default dict) .service.secrets -}}
  {{- range $variable, $secret := . -}}
    {{- if $secret }}{{ $_ := set $all $variable $secret }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- toYaml $all -}}
{{- end -}}
