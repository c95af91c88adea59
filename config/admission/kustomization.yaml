apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - session_warning.yaml
  - runtime_only.yaml
