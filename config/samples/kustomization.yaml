# Each directory can be applied alone. external is left out, since it needs the address of your gateway.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - managed
  - coding-agent
  - dashboard-agent
