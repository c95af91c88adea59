#!/usr/bin/env bash
# Builds the operator's image, loads it into the cluster that KUBECONFIG names, and installs the chart.
#
#   LOAD='kind load image-archive' hack/install.sh [HELM ARGUMENT...]
#
# LOAD is the command that takes an image archive to the cluster's nodes.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$(hack/tools.sh helm):$PATH
: "${LOAD:?set LOAD to a command that loads an image archive into the cluster}"

# A tag of its own makes every install restart the manager.
tag=build-$(date +%s)
go run ./hack/image --tag "localhost/openshell-operator:$tag" --arch "$(go env GOARCH)" --output dist/image.tar
$LOAD dist/image.tar

kubectl apply --filename config/manager/namespace.yaml
helm upgrade --install openshell-operator config/chart --namespace openshell-operator-system --set "image.tag=$tag" --wait "$@"
