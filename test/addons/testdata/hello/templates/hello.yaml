apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  version: {{ .Chart.Version | quote }}
  shown: {{ .Values.shown | toJson | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      hostPID: {{ .Values.hostPID | default false }}
      terminationGracePeriodSeconds: 1
      containers:
        - {name: app, image: {{ .Values.image | quote }}, args: [serve]}
