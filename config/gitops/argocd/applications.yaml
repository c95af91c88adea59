# Point repoURL at your copy of this repository, and image at where you pushed it.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: openshell-operator
  namespace: argocd
  annotations: {argocd.argoproj.io/sync-wave: "0"}
spec:
  project: default
  source:
    repoURL: https://git.example.com/openshell-operator.git
    targetRevision: main
    path: config/chart
    helm:
      valuesObject:
        image: {repository: registry.example.com/openshell-operator, tag: 0.1.0}
  destination: {server: https://kubernetes.default.svc, namespace: openshell-operator-system}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true, ServerSideApply=true]
    managedNamespaceMetadata:
      labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: openshell-team
  namespace: argocd
  annotations: {argocd.argoproj.io/sync-wave: "1"}
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  project: default
  source:
    repoURL: https://git.example.com/openshell-operator.git
    targetRevision: main
    path: config/gitops/team
  destination: {server: https://kubernetes.default.svc, namespace: team}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
    # The CRDs may come a moment later.
    retry:
      limit: 10
      backoff: {duration: 10s, factor: 2, maxDuration: 3m}
