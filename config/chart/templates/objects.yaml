{{- /* Every object of config/default, as the values select and change it. */}}
{{- $manifests := .Files.Get "manifests.yaml" | replace "namespace: openshell-operator-system" (printf "namespace: %q" .Release.Namespace) }}
{{- $manifests = $manifests | replace ":openshell-operator-system:" (printf ":%s:" .Release.Namespace) }}
{{- range splitList "\n---\n" $manifests }}
  {{- $object := fromYaml . }}
  {{- $name := $object.metadata.name }}
  {{- $context := dict "object" $object "Values" $.Values "Release" $.Release }}
  {{- if not (include "openshell-operator.leftOut" $context) }}
    {{- /* Without the CRDs every Gateway would be deleted, and without its roles a running gateway would stop working. */}}
    {{- if or (eq $object.kind "CustomResourceDefinition") (hasPrefix "openshell-runtime-" $name) }}
      {{- $_ := merge $object.metadata (dict "annotations" (dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false")) }}
    {{- end }}
    {{- if eq $object.kind "Deployment" }}
      {{- include "openshell-operator.configureManager" $context }}
    {{- end }}
    {{- if and $.Values.watchNamespaces (eq $object.kind "ValidatingAdmissionPolicy") (eq $name "openshell-operator-managed") }}
      {{- include "openshell-operator.narrowPolicy" $context }}
    {{- end }}
    {{- if and $.Values.watchNamespaces (eq $object.kind "ClusterRoleBinding") (has $name (list "openshell-operator" "openshell-operator-managed-clients")) }}
      {{- include "openshell-operator.namespacedBindings" $context }}
    {{- else }}
---
{{ toYaml $object }}
    {{- end }}
  {{- end }}
{{- end }}
