# The operator runs this gateway. The cluster needs Agent Sandbox and a default StorageClass.
apiVersion: openshell-operator.dev/v1alpha1
kind: Gateway
metadata:
  name: main
spec:
  managed:
    version: 0.0.111
    # OpenShell 0.0.x runs root containers with added capabilities in each sandbox's pod. 0.1.x does not.
    allowPrivilegedSandboxes: true
