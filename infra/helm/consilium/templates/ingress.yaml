{{- $ingress := .Values.gateway.ingress }}
{{- if $ingress.host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "consilium.name" . }}-gateway
  labels: {{- include "consilium.labels" . | nindent 4 }}
  annotations: {{ toJson $ingress.annotations }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $ingress.tlsSecret }}
  tls:
    - { hosts: [{{ quote $ingress.host }}], secretName: {{ quote . }} }
  {{- end }}
  rules:
    - host: {{ quote $ingress.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ include "consilium.name" . }}-gateway, port: { number: 8080 } }
{{- end }}
