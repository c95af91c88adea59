apiVersion: apps/v1
kind: Deployment
metadata:
  name: openshell-operator-access
  namespace: openshell-operator-system
  labels:
    app.kubernetes.io/name: openshell-operator-access
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: openshell-operator-access
  template:
    metadata:
      labels:
        app.kubernetes.io/name: openshell-operator-access
    spec:
      serviceAccountName: openshell-operator-access
      enableServiceLinks: false
      # Longer than --shutdown-timeout, for which sessions go on after their warning.
      terminationGracePeriodSeconds: 330
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: openshell-operator-access
      volumes:
        - name: certificate
          secret: {secretName: openshell-operator-access, optional: true}
      containers:
        - name: access
          image: localhost/openshell-operator:dev
          command: [/access]
          args:
            - --namespace=$(POD_NAMESPACE)
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: "1"}
          ports:
            - {name: https, containerPort: 8443}
            - {name: health, containerPort: 8081}
          volumeMounts:
            - {name: certificate, mountPath: /etc/webhook, readOnly: true}
          lifecycle:
            # The Service takes a moment to stop sending requests here.
            preStop:
              sleep: {seconds: 3}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 20m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
