{{- range $name, $service := include "consilium.services" . | fromYaml }}
{{- $context := dict "root" $ "name" $name "service" $service }}
{{- $_ := set $context "secrets" (include "consilium.secrets" $context | fromYaml) }}
{{- $scheme := include "consilium.scheme" $context }}
{{- $selector := set (include "consilium.selector" $ | fromYaml) "app.kubernetes.io/component" $name }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "consilium.name" $ }}-{{ $name }}
  labels: {{- include "consilium.labels" $ | nindent 4 }}
spec:
  replicas: {{ $service.replicas }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: {{ toJson $selector }}
  template:
    metadata:
      labels: {{ merge dict $selector $.Values.pod.labels | toJson }}
      annotations: {{ merge (dict "checksum/settings" (toYaml $.Values.settings | sha256sum)) $.Values.pod.annotations | toJson }}
    spec:
      {{- include "consilium.pod" $ | nindent 6 }}
      # The work in hand, then the last publish and checkpoint.
      terminationGracePeriodSeconds: {{ dig "kafka" "drainSeconds" 25 $.Values.settings | ceil | add 45 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{ toJson $selector }}
      containers:
        - name: {{ $name }}
          {{- include "consilium.container" $ | nindent 10 }}
          args: [serve, {{ $name }}, --host, 0.0.0.0, --port, '8080']
          env:
            {{- range $variable, $value := include "consilium.variables" $context | fromYaml }}
            {{- with $value }}
            - { name: {{ $variable }}, value: {{ quote . }} }
            {{- end }}
            {{- end }}
            {{- include "consilium.env" $context | nindent 12 }}
            {{- range $service.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - { name: {{ $scheme }}, containerPort: 8080 }
            {{- if eq $name "mllp" }}
            - { name: mllp, containerPort: {{ $.Values.mllp.port }} }
            {{- end }}
          # The port opens once the database answers.
          startupProbe: { tcpSocket: { port: {{ $scheme }} }, periodSeconds: 2, failureThreshold: 150 }
          readinessProbe:
            httpGet: { path: /readyz, port: {{ $scheme }}, scheme: {{ upper $scheme }} }
            periodSeconds: 10
            timeoutSeconds: 5
          # It also fails while Kafka is down, which no restart mends, so it has five minutes.
          livenessProbe:
            httpGet: { path: /healthz, port: {{ $scheme }}, scheme: {{ upper $scheme }} }
            periodSeconds: 15
            timeoutSeconds: 5
            failureThreshold: 20
          {{- if has $name (list "gateway" "mllp") }}
          # Connections still arrive until every node knows that the pod is going.
          lifecycle: { preStop: { exec: { command: [sleep, '5'] } } }
          {{- end }}
          resources: {{ toJson $service.resources }}
          volumeMounts:
            - { name: settings, mountPath: /etc/consilium, readOnly: true }
            - { name: signing-key, mountPath: /run/consilium/signing-key, readOnly: true }
            {{- include "consilium.mounts" $context | nindent 12 }}
      volumes:
        - { name: settings, configMap: { name: {{ include "consilium.name" $ }}-settings } }
        - { name: signing-key, secret: { secretName: {{ quote $.Values.signingKeySecret }}, defaultMode: 0440 } }
        {{- include "consilium.volumes" $context | nindent 8 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "consilium.name" $ }}-{{ $name }}
  labels: {{- include "consilium.labels" $ | nindent 4 }}
spec:
  maxUnavailable: 1
  # An outage of the database makes every pod unready, and must not keep a node from being drained.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ toJson $selector }}
{{- end }}
