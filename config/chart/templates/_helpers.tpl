{{/* Prints something for an object that is not installed. The release's namespace is Helm's business. */}}
{{- define "openshell-operator.leftOut" }}
  {{- $kind := .object.kind }}
  {{- $name := .object.metadata.name }}
  {{- if or
    (eq $kind "Namespace")
    (and (not .Values.crds.install) (eq $kind "CustomResourceDefinition"))
    (and (not .Values.admission.enabled) (hasPrefix "ValidatingAdmissionPolicy" $kind))
    (and (not .Values.metrics.service) (eq $name "openshell-operator-metrics"))
    (and (not .Values.managedGateways) (or (hasPrefix "openshell-operator-managed" $name) (hasPrefix "openshell-runtime-" $name)))
  }}true{{ end }}
{{- end }}

{{/* Prints a RoleBinding for each namespace that the operator works in, in place of a ClusterRoleBinding. */}}
{{- define "openshell-operator.namespacedBindings" }}
  {{- range append .Values.watchNamespaces .Release.Namespace | uniq }}
---
{{ mergeOverwrite (deepCopy $.object) (dict "kind" "RoleBinding" "metadata" (dict "name" (printf "%s-limited" $.object.metadata.name) "namespace" .)) | toYaml }}
  {{- end }}
{{- end }}

{{/* Changes the manager's Deployment in place, and prints nothing. */}}
{{- define "openshell-operator.configureManager" }}
  {{- $values := .Values }}
  {{- $template := .object.spec.template }}
  {{- $manager := first $template.spec.containers }}
  {{- $_ := set .object.spec "replicas" $values.replicas }}

  {{- $repository := $values.image.repository | default (regexReplaceAll ":[^:/]+$" $manager.image "") }}
  {{- $tag := $values.image.tag | default (splitList ":" $manager.image | last) }}
  {{- $_ := set $manager "image" (ternary (printf "%s:%s" $repository $tag) (printf "%s@%s" $repository $values.image.digest) (empty $values.image.digest)) }}
  {{- with $values.image.pullPolicy }}{{ $_ := set $manager "imagePullPolicy" . }}{{ end }}

  {{- $args := $manager.args }}
  {{- with $values.watchNamespaces }}{{ $args = append $args (printf "--watch-namespaces=%s" (join "," .)) }}{{ end }}
  {{- if not $values.managedGateways }}{{ $args = append $args "--managed-gateways=false" }}{{ end }}
  {{- $_ := set $manager "args" (concat $args $values.extraArgs) }}
  {{- $_ := set $manager "env" (concat $manager.env $values.extraEnv) }}
  {{- $_ := mergeOverwrite $manager.resources $values.resources }}

  {{- $_ := merge $template.metadata.labels $values.podLabels }}
  {{- with $values.podAnnotations }}{{ $_ := merge $template.metadata (dict "annotations" .) }}{{ end }}
  {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
    {{- with get $values $field }}{{ $_ := set $template.spec $field . }}{{ end }}
  {{- end }}
{{- end }}

{{/* Narrows the policy on the operator's writes to the runtime namespaces of watchNamespaces, and prints nothing. */}}
{{- define "openshell-operator.narrowPolicy" }}
  {{- $prefixes := list }}
  {{- range .Values.watchNamespaces }}
    {{- $prefixes = append $prefixes (printf "openshell-%s" (printf "%s-" . | trunc 40 | trimAll "-" | printf "%s-")) }}
  {{- end }}
  {{- $_ := set (first .object.spec.variables) "expression" (toJson $prefixes) }}
{{- end }}
