# NemoClaw pins a 0.0.x release, whose sandbox pods are privileged.
apiVersion: openshell-operator.dev/v1alpha1
kind: Gateway
metadata:
  name: assistants
spec:
  managed:
    version: 0.0.116
    allowPrivilegedSandboxes: true
  providerProfiles:
    - configMapKeyRef:
        name: dashboard-agent
        key: profile.yaml
