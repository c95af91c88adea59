#!/usr/bin/env bash
# Applies the managed Gateway "main" and the Sandbox "dev" in a namespace, and waits until both are ready.
#
#   hack/example.sh NAMESPACE
#
# OPENSHELL_VERSION picks the release. GATEWAY_IMAGE, SUPERVISOR_IMAGE and SANDBOX_IMAGE replace its images.
set -euo pipefail
namespace=${1:?name a namespace}
version=${OPENSHELL_VERSION:-0.0.111}
privileged=false
[[ $version == 0.0.* ]] && privileged=true

kubectl apply --filename - <<END
apiVersion: v1
kind: Namespace
metadata: {name: "$namespace"}
---
apiVersion: openshell-operator.dev/v1alpha1
kind: Gateway
metadata: {name: main, namespace: "$namespace"}
spec:
  managed:
    version: "$version"
    allowPrivilegedSandboxes: $privileged
    images:
      ${GATEWAY_IMAGE:+gateway: $GATEWAY_IMAGE}
      ${SUPERVISOR_IMAGE:+supervisor: $SUPERVISOR_IMAGE}
      ${SANDBOX_IMAGE:+default: $SANDBOX_IMAGE}
---
apiVersion: openshell-operator.dev/v1alpha1
kind: Sandbox
metadata: {name: dev, namespace: "$namespace"}
spec:
  gatewayRef: {name: main}
END
kubectl --namespace "$namespace" wait osgw/main osbx/dev --for condition=Ready --timeout 10m
