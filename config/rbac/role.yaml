---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshell-operator
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - openshell-operator.dev
  resources:
  - gateways
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - openshell-operator.dev
  resources:
  - gateways/finalizers
  verbs:
  - update
- apiGroups:
  - openshell-operator.dev
  resources:
  - gateways/status
  verbs:
  - patch
- apiGroups:
  - openshell-operator.dev
  resources:
  - sandboxes
  verbs:
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshell-operator-cluster
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - create
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: openshell-operator
  namespace: openshell-operator-system
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - delete
  - update
