apiVersion: v1
kind: Namespace
metadata:
  name: openshell-operator-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
