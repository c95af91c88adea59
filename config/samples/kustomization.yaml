# Each directory can be applied alone. Those that need an edit first are left out: external, access, ceilings and local-model.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - managed
  - coding-agent
  - dashboard-agent
