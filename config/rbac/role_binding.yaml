apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openshell-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openshell-operator
subjects:
  - kind: ServiceAccount
    name: openshell-operator
    namespace: openshell-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: openshell-operator
  namespace: openshell-operator-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: openshell-operator
subjects:
  - kind: ServiceAccount
    name: openshell-operator
    namespace: openshell-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openshell-operator-cluster
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openshell-operator-cluster
subjects:
  - kind: ServiceAccount
    name: openshell-operator
    namespace: openshell-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openshell-operator-managed
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openshell-operator-managed
subjects:
  - kind: ServiceAccount
    name: openshell-operator
    namespace: openshell-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openshell-operator-managed-clients
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openshell-operator-managed-clients
subjects:
  - kind: ServiceAccount
    name: openshell-operator
    namespace: openshell-operator-system
