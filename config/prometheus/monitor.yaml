apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: openshell-operator
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: openshell-operator
  jobLabel: app.kubernetes.io/name
  endpoints:
    - port: metrics
      # The namespace label is that of the resource, not of the operator.
      honorLabels: true
