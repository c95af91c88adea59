{{/* The image of both programs. */}}
{{- define "openshell-operator.image" -}}
{{- $repository := .Values.image.repository | default (index .Chart.Annotations "openshell-operator.dev/image") -}}
{{- if .Values.image.digest -}}
image: {{ printf "%s@%s" $repository .Values.image.digest | quote }}
{{- else -}}
image: {{ printf "%s:%s" $repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
{{- end }}
{{- with .Values.image.pullPolicy }}
imagePullPolicy: {{ . }}
{{- end }}
{{- end }}

{{/* A pod's labels and annotations. It takes the root and the pod's name. */}}
{{- define "openshell-operator.podMetadata" -}}
labels:
  {{- merge (dict "app.kubernetes.io/name" .name) (.root.Values.podLabels | default dict) | toYaml | nindent 2 }}
{{- with .root.Values.podAnnotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* Where a pod runs. By default, replicas prefer different nodes, so that one answers while another's node is drained. */}}
{{- define "openshell-operator.placement" -}}
affinity:
{{- with .root.Values.affinity }}
  {{- toYaml . | nindent 2 }}
{{- else }}
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        podAffinityTerm:
          topologyKey: kubernetes.io/hostname
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: {{ .name }}
{{- end }}
{{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "topologySpreadConstraints" "priorityClassName" }}
{{- with get $.root.Values $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{/* Binds a ClusterRole in each namespace that is served, or else everywhere. It takes the root, the role and the account. */}}
{{- define "openshell-operator.servedBinding" }}
{{- $namespaces := list "" }}
{{- with .root.Values.watchNamespaces }}
{{- $namespaces = append . $.root.Release.Namespace | uniq }}
{{- end }}
{{- range $namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
{{- if . }}
kind: RoleBinding
metadata:
  name: {{ $.role }}-limited
  namespace: {{ quote . }}
{{- else }}
kind: ClusterRoleBinding
metadata:
  name: {{ $.role }}
{{- end }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $.role }}
subjects:
  - kind: ServiceAccount
    name: {{ $.account }}
    namespace: {{ quote $.root.Release.Namespace }}
{{- end }}
{{- end }}
