apiVersion: v1
kind: ServiceAccount
metadata:
  name: openshell-operator
  namespace: openshell-operator-system
