{{- $monitoring := .Values.monitoring }}
{{- $labels := merge (include "consilium.labels" . | fromYaml) $monitoring.labels }}
{{- $hasOperator := .Capabilities.APIVersions.Has "monitoring.coreos.com/v1" }}
{{- if and $monitoring.serviceMonitor $hasOperator }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "consilium.name" . }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels:
      {{- include "consilium.selector" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    {{- range list "http" (include "consilium.scheme" (dict "root" . "name" "gateway")) | uniq }}
    - port: {{ . }}
      scheme: {{ . }}
      interval: 15s
      {{- if eq . "https" }}
      tlsConfig: {{ toJson $monitoring.tlsConfig }}
      {{- end }}
      # The alerts and dashboards select on these two.
      relabelings:
        - { action: replace, targetLabel: job, replacement: consilium }
        - { action: replace, targetLabel: service, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component] }
    {{- end }}
{{- end }}
{{- if and $monitoring.rules $hasOperator }}
{{- $groups := list }}
{{- range $path, $_ := .Files.Glob "files/prometheus/*.yml" }}
{{- $groups = concat $groups (($.Files.Get $path | fromYaml).groups | default list) }}
{{- end }}
{{- if not $groups }}
{{- fail "files/prometheus must be a link to infra/prometheus. Check the repository out with its symbolic links." }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "consilium.name" . }}
  labels: {{ toJson $labels }}
spec:
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}
{{- if $monitoring.dashboards }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "consilium.name" $ }}-dashboard-{{ base $path | trimPrefix "consilium-" | trimSuffix ".json" }}
  labels: {{ merge (include "consilium.labels" $ | fromYaml) $monitoring.dashboardLabels | toJson }}
data:
  {{ base $path }}: {{ $.Files.Get $path | quote }}
{{- end }}
{{- end }}
