# For clusters that run the Prometheus Operator. Grafana's sidecar picks the dashboard up by its label.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: openshell-operator-system
resources:
  - monitor.yaml
  - rules.yaml
configMapGenerator:
  - name: openshell-operator-dashboard
    files: [openshell-operator.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}
