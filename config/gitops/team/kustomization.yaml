# What one team keeps in Git. It needs no order, and so no sync waves.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - gateway.yaml
  - sandbox.yaml
