# Each sandbox of this Gateway reaches the model at https://inference.local. Only OpenShell 0.0.x has that route.
apiVersion: openshell-operator.dev/v1alpha1
kind: Gateway
metadata:
  name: local
spec:
  managed:
    version: 0.0.111
    allowPrivilegedSandboxes: true
  inference:
    providerRef: {name: ollama}
    model: llama3.2:1b
  sandboxDefaults:
    idleTimeout: 2h
    resources:
      limits: {cpu: 1, memory: 2Gi}
---
apiVersion: openshell-operator.dev/v1alpha1
kind: Provider
metadata:
  name: ollama
spec:
  gatewayRef: {name: local}
  type: openai
  credentialsSecretRef: {name: ollama}
  config:
    # Sandboxes run in another namespace, so name the server's. Here that is default.
    OPENAI_BASE_URL: http://ollama.default.svc:11434/v1
