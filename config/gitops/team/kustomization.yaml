# What one team keeps in Git. The waves are for Argo CD, and Flux ignores them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - gateway.yaml
  - sandbox.yaml
components:
  - ../argocd/waves
