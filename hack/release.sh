#!/usr/bin/env bash
# Writes a release's images, their SBOMs, install.yaml and the chart into a directory. make release runs it.
set -euo pipefail
out=$(mkdir -p "$1" && cd "$1" && pwd)
image=$IMAGE_REPOSITORY:$VERSION

for arch in amd64 arm64; do
  archive=$out/openshell-operator_${VERSION}_linux_$arch.image.tar
  go run ./hack/image --tag "$image" --version "$VERSION" --arch "$arch" --output "$archive"
  syft scan --quiet "docker-archive:$archive" --source-name "$image" --output "spdx-json=$archive.sbom.json"
done

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp -R config "$stage"
(cd "$stage/config/default" && kustomize edit set image "localhost/openshell-operator=$image")
kustomize build "$stage/config/default" >"$out/install.yaml"
sed "s|localhost/openshell-operator|$IMAGE_REPOSITORY|" config/chart/Chart.yaml >"$stage/config/chart/Chart.yaml"
helm package "$stage/config/chart" --version "${VERSION#v}" --app-version "$VERSION" --destination "$out"
