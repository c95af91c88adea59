# The operator runs this gateway. The cluster needs Agent Sandbox and a default StorageClass.
apiVersion: openshell-operator.dev/v1alpha1
kind: Gateway
metadata:
  name: main
spec:
  managed:
    version: 0.1.10
    # For the release that NemoClaw pins, use a 0.0.x version and add:
    # allowPrivilegedSandboxes: true
