{{- $running := include "consilium.services" . | fromYaml }}
{{- $gatewayScheme := include "consilium.scheme" (dict "root" . "name" "gateway") }}
# Only for finding the pods to scrape, the unready ones too.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "consilium.name" . }}-metrics
  labels:
    {{- include "consilium.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "consilium.selector" . | nindent 4 }}
  ports:
    - { name: http, port: 8080, targetPort: http }
    {{- if eq $gatewayScheme "https" }}
    - { name: https, port: 8443, targetPort: https }
    {{- end }}
{{- if $running.gateway }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "consilium.name" . }}-gateway
  labels: {{- include "consilium.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "consilium.selector" . | nindent 4 }}
    app.kubernetes.io/component: gateway
  ports:
    - { name: {{ $gatewayScheme }}, port: 8080, targetPort: {{ $gatewayScheme }} }
{{- end }}
{{- if $running.mllp }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "consilium.name" . }}-mllp
  labels: {{- include "consilium.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.mllp.annotations }}
spec:
  type: {{ .Values.mllp.serviceType }}
  {{- if ne .Values.mllp.serviceType "ClusterIP" }}
  # Keeps the sender's address, which the network policy goes by.
  externalTrafficPolicy: Local
  {{- end }}
  selector:
    {{- include "consilium.selector" . | nindent 4 }}
    app.kubernetes.io/component: mllp
  ports:
    - { name: mllp, port: {{ .Values.mllp.port }}, targetPort: mllp }
{{- end }}
