# Lets one person into one sandbox, and no other. Put in their user name, as kubectl auth whoami prints it.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: enter-dev
rules:
  - apiGroups: [openshell-operator.dev]
    resources: [sandboxes]
    resourceNames: [dev]
    verbs: [get, list, watch]
  - apiGroups: [access.openshell-operator.dev]
    resources: [sandboxes/exec, sandboxes/portforward]
    resourceNames: [dev]
    verbs: [create]
  # A WebSocket arrives as get. That alone opens no session.
  - apiGroups: [access.openshell-operator.dev]
    resources: [sandboxes/exec, sandboxes/log]
    resourceNames: [dev]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: enter-dev
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: enter-dev
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: developer@example.com
