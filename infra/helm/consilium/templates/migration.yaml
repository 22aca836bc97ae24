{{- if .Values.migration.enabled }}
{{- $owner := dict "name" .Values.migration.secret "key" .Values.migration.ownerUrlKey }}
{{- $context := dict "root" . "secrets" (dict "CONSILIUM_DATABASE_URL" $owner) }}
{{- $selector := set (include "consilium.selector" . | fromYaml) "app.kubernetes.io/component" "migration" }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "consilium.name" . }}-migration
  labels: {{- include "consilium.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  activeDeadlineSeconds: {{ int .Values.migration.deadlineSeconds }}
  template:
    metadata:
      labels: {{ merge dict $selector .Values.pod.labels | toJson }}
      annotations: {{ toJson .Values.pod.annotations }}
    spec:
      {{- include "consilium.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: migration
          {{- include "consilium.container" . | nindent 10 }}
          args: [migrate, --grant, {{ quote .Values.migration.serviceRole }}]
          env: {{- include "consilium.env" $context | nindent 12 }}
          resources: {{ toJson .Values.defaults.resources }}
          volumeMounts: {{- include "consilium.mounts" $context | nindent 12 }}
      volumes: {{- include "consilium.volumes" $context | nindent 8 }}
{{- if .Values.networkPolicy.enabled }}
---
# On an install the job runs before the other policies exist, in a namespace that may deny all else.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "consilium.name" . }}-migration
  labels: {{- include "consilium.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: '-1'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  podSelector:
    matchLabels: {{ toJson $selector }}
  policyTypes: [Ingress, Egress]
  egress: {{- include "consilium.egress" . | nindent 4 }}
{{- end }}
{{- end }}
