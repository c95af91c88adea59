# The access API. Add it beside config/default, under `components`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - apiservice.yaml
  - deployment.yaml
  - rbac.yaml
