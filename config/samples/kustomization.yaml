# Each directory can be applied alone. external and access are left out, since they need your gateway's address and a user's name.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - managed
  - coding-agent
  - dashboard-agent
