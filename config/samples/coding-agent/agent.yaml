# Both wait for the key, which does not belong in Git:
#   kubectl create secret generic anthropic --from-literal=ANTHROPIC_API_KEY="$ANTHROPIC_API_KEY"
apiVersion: openshell-operator.dev/v1alpha1
kind: Provider
metadata:
  name: anthropic
spec:
  gatewayRef:
    name: coding
  type: anthropic-api
  credentialsSecretRef:
    name: anthropic
---
apiVersion: openshell-operator.dev/v1alpha1
kind: Sandbox
metadata:
  name: coder
spec:
  gatewayRef:
    name: coding
  # An image that has the agent and git, at the paths that policy.yaml names.
  image: ghcr.io/nvidia/openshell-community/sandboxes/base:latest
  resources:
    requests: {cpu: 500m, memory: 1Gi}
    limits: {memory: 4Gi}
  providerRefs:
    - name: anthropic
  policy:
    configMapKeyRef:
      name: coding-agent
      key: policy.yaml
  drain:
    timeout: 15m
