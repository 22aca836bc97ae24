{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "consilium.name" . }}
  labels: {{- include "consilium.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "consilium.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  # A rule with an empty `from` would admit everyone, so there is then no rule.
  {{- with $policy.metricsFrom }}
  ingress:
    - { from: {{ toJson . }}, ports: [{ port: 8080 }] }
  {{- end }}
  egress: {{- include "consilium.egress" . | nindent 4 }}
{{- $entrances := dict "gateway" (dict "from" $policy.gatewayFrom "port" 8080) "mllp" (dict "from" $policy.mllpFrom "port" .Values.mllp.port) }}
{{- range $name, $entrance := $entrances }}
{{- if and $entrance.from (hasKey (include "consilium.services" $ | fromYaml) $name) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "consilium.name" $ }}-{{ $name }}
  labels: {{- include "consilium.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "consilium.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $name }}
  policyTypes: [Ingress]
  ingress:
    - { from: {{ toJson $entrance.from }}, ports: [{ port: {{ $entrance.port }} }] }
{{- end }}
{{- end }}
{{- if and .Values.mllp.enabled (not $policy.mllpFrom) }}
{{- fail "Set networkPolicy.mllpFrom to the senders of HL7 messages. The listener asks for no password, so nobody is admitted by default." }}
{{- end }}
{{- end }}
