# With this component, no prune deletes a gateway, a sandbox or its files, in whatever order it goes.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {group: openshell-operator.dev}
    patch: |
      - {op: add, path: /spec/deletionPolicy, value: Retain}
