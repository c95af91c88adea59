apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - server.yaml
  - gateway.yaml
  - sandbox.yaml
# The provider type needs a key, though Ollama ignores it.
secretGenerator:
  - name: ollama
    literals: [OPENAI_API_KEY=unused]
    options: {disableNameSuffixHash: true}
