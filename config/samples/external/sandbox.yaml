# The gateway's default image and policy, with a shell as the main process.
apiVersion: openshell-operator.dev/v1alpha1
kind: Sandbox
metadata:
  name: dev
spec:
  gatewayRef:
    name: main
