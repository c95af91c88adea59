apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - gateway.yaml
  - agent.yaml
configMapGenerator:
  - name: dashboard-agent
    files: [profile.yaml]
    options:
      # The operator follows edits to the ConfigMap, so its name stays the same.
      disableNameSuffixHash: true
