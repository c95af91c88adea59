apiVersion: openshell-operator.dev/v1alpha1
kind: Sandbox
metadata:
  name: dev
spec:
  gatewayRef: {name: main}
