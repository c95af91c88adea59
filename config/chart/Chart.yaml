apiVersion: v2
name: openshell-operator
description: Runs NVIDIA OpenShell gateways and sandboxes, and never cuts a session without notice.
type: application
version: 0.1.0
# These two name the default image.
appVersion: dev
annotations:
  openshell-operator.dev/image: localhost/openshell-operator
kubeVersion: ">=1.32.0-0"
keywords: [openshell, sandbox, agents, operator]
