{{- define "consilium.name" -}}
{{- contains "consilium" .Release.Name | ternary .Release.Name (printf "%s-consilium" .Release.Name) | trunc 40 | trimSuffix "-" -}}
{{- end -}}

{{- define "consilium.selector" -}}
app.kubernetes.io/name: consilium
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "consilium.labels" -}}
{{ include "consilium.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* The services that run, as YAML: each by its name, with the defaults filled in. */}}
{{- define "consilium.services" -}}
{{- $isOff := dict "mllp" (not .Values.mllp.enabled) "webhook" (not .Values.webhook.url) "fhir" (not .Values.fhir.url) -}}
{{- $running := dict -}}
{{- range $name, $own := .Values.services -}}
  {{- $service := mergeOverwrite (deepCopy $.Values.defaults) $own -}}
  {{- if and (not (get $isOff $name)) (gt (int $service.replicas) 0) -}}
    {{- $_ := set $running $name $service -}}
  {{- end -}}
{{- end -}}
{{- toYaml $running -}}
{{- end -}}

{{/* The port's name on a service. Takes `root` and `name`. */}}
{{- define "consilium.scheme" -}}
{{- if and (eq .name "gateway") (dig "gateway" "tlsCert" "" .root.Values.settings) -}}https{{- else -}}http{{- end -}}
{{- end -}}

{{/* What every pod has. It meets the restricted level of the Pod Security Standards. */}}
{{- define "consilium.pod" -}}
automountServiceAccountToken: false
# Kubernetes would set CONSILIUM_MLLP_PORT and CONSILIUM_GATEWAY_PORT to the addresses of those Services.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
  {{- with .Values.pod.user }}
  runAsUser: {{ int . }}
  runAsGroup: {{ int . }}
  fsGroup: {{ int . }}
  {{- end }}
{{- range $field, $value := pick .Values.pod "serviceAccountName" "nodeSelector" "tolerations" }}
{{- with $value }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- end -}}

{{- define "consilium.container" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end -}}

{{/* These three give a container its scratch folders, and its secrets as files. Each takes `root` and `secrets`. */}}
{{- define "consilium.env" -}}
- { name: CONSILIUM_DATA_DIR, value: /data }
{{- range $variable, $_ := .secrets }}
- { name: {{ $variable }}_FILE, value: /run/consilium/secrets/{{ $variable }} }
{{- end }}
{{- range .root.Values.env }}
- {{ toJson . }}
{{- end }}
{{- end -}}

{{- define "consilium.mounts" -}}
- { name: data, mountPath: /data }
- { name: tmp, mountPath: /tmp }
- { name: secrets, mountPath: /run/consilium/secrets, readOnly: true }
{{- range .root.Values.volumeMounts }}
- {{ toJson . }}
{{- end }}
{{- end -}}

{{- define "consilium.volumes" -}}
- { name: data, emptyDir: { sizeLimit: {{ .root.Values.pod.cacheSize }} } }
- { name: tmp, emptyDir: {} }
- name: secrets
  projected:
    defaultMode: 0440
    sources:
      {{- range $variable, $secret := .secrets }}
      - secret: { name: {{ quote $secret.name }}, items: [{ key: {{ quote $secret.key }}, path: {{ $variable }} }] }
      {{- end }}
{{- range .root.Values.volumes }}
- {{ toJson . }}
{{- end }}
{{- end -}}

{{- define "consilium.egress" -}}
- ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
{{- range .Values.networkPolicy.egress }}
- {{ toJson . }}
{{- end }}
{{- end -}}
