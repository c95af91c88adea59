# This component does nothing, and stays for the kustomizations that name it. Give OpenShell's resources no sync waves:
# Argo CD would wait for a suspended or stalled Gateway, and never apply the commit that mends it.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches: []
