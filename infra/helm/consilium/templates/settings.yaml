apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "consilium.name" . }}-settings
  labels: {{- include "consilium.labels" . | nindent 4 }}
data:
  consilium.yaml: {{ toYaml .Values.settings | quote }}
