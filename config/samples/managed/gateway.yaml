# The operator runs this gateway. The cluster needs Agent Sandbox and a default StorageClass.
apiVersion: openshell-operator.dev/v1alpha1
kind: Gateway
metadata:
  name: main
spec:
  managed:
    version: 0.0.111
    # OpenShell 0.0.x runs its sandbox pods with SYS_ADMIN. 0.1.x does not need this.
    allowPrivilegedSandboxes: true
