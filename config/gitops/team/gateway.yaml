apiVersion: openshell-operator.dev/v1alpha1
kind: Gateway
metadata:
  name: main
spec:
  managed: {version: 0.0.111, allowPrivilegedSandboxes: true}
