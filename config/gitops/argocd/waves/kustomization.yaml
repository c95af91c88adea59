# Add this component to a kustomization with OpenShell resources. Their Secrets and ConfigMaps stay in wave 0.
# Argo CD prunes in the reverse order, so a Sandbox drains while all that it uses is still there.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {group: openshell-operator.dev, kind: Gateway}
    patch: |
      kind: Gateway
      metadata: {name: any, annotations: {argocd.argoproj.io/sync-wave: "1"}}
  - target: {group: openshell-operator.dev, kind: Provider}
    patch: |
      kind: Provider
      metadata: {name: any, annotations: {argocd.argoproj.io/sync-wave: "2"}}
  - target: {group: openshell-operator.dev, kind: Sandbox}
    patch: |
      kind: Sandbox
      metadata: {name: any, annotations: {argocd.argoproj.io/sync-wave: "3"}}
