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
      # The manager ends at once, unless its own node is being drained. It then stays for the sandboxes there, which
      # by default take an hour at most.
      terminationGracePeriodSeconds: 3900
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      # A second replica answers for evictions while the first one's node is drained, so it belongs on another node.
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: openshell-operator
      volumes:
        - name: webhook-certificate
          secret: {secretName: openshell-operator-managed-evictions, optional: true}
      containers:
        - name: manager
          image: localhost/openshell-operator:dev
          args:
            - --namespace=$(POD_NAMESPACE)
            - --leader-elect
            - --metrics-bind-address=:8080
            - --health-probe-bind-address=:8081
            - --webhook-port=9443
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: "1"}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
            - {name: webhook, containerPort: 9443}
          volumeMounts:
            - {name: webhook-certificate, mountPath: /etc/webhook, readOnly: true}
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
