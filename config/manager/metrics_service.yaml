apiVersion: v1
kind: Service
metadata:
  name: openshell-operator-metrics
  namespace: openshell-operator-system
  labels:
    app.kubernetes.io/name: openshell-operator
spec:
  selector:
    app.kubernetes.io/name: openshell-operator
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
