apiVersion: apps/v1
kind: Deployment
metadata:
  name: openshell-operator
  namespace: openshell-operator-system
  labels:
    app.kubernetes.io/name: openshell-operator
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: openshell-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: openshell-operator
    spec:
      serviceAccountName: openshell-operator
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: manager
          image: localhost/openshell-operator:dev
          args:
            - --namespace=$(POD_NAMESPACE)
            - --leader-elect
            - --metrics-bind-address=:8080
            - --health-probe-bind-address=:8081
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: "1"}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 20m, memory: 96Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
