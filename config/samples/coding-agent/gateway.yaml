apiVersion: openshell-operator.dev/v1alpha1
kind: Gateway
metadata:
  name: coding
spec:
  managed:
    version: 0.1.10
  providerProfiles:
    - configMapKeyRef:
        name: coding-agent
        key: profile.yaml
