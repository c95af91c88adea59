# Point url at your copy of this repository, and image at where you pushed it.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: openshell-operator
  namespace: flux-system
spec:
  url: https://git.example.com/openshell-operator.git
  ref: {branch: main}
  interval: 5m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: openshell-operator
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: openshell-operator}
  path: config/default
  images:
    - {name: localhost/openshell-operator, newName: registry.example.com/openshell-operator, newTag: 0.1.0}
  interval: 1h
  wait: true
  prune: true
  # Pruning the CRDs would delete every Gateway, and running gateways need their roles.
  deletionPolicy: Orphan
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: openshell-team
  namespace: flux-system
spec:
  dependsOn:
    - name: openshell-operator
  sourceRef: {kind: GitRepository, name: openshell-operator}
  path: config/gitops/team
  # The namespace has to exist.
  targetNamespace: team
  interval: 10m
  # Flux reads the resources' own conditions. The timeout has to outlast the drain of a rollout or a rebuild.
  wait: true
  timeout: 15m
  prune: true
