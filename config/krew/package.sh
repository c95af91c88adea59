#!/usr/bin/env bash
# Builds the plugin's archives into dist/, and a krew manifest with their checksums.
#
#   VERSION     the release, such as v0.1.0
#   PLATFORMS   what to build, as OS/ARCH words
#   BASE_URL    where the archives will be published
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ ! ${VERSION-} =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$ ]]; then
  echo "set VERSION to the release, such as VERSION=v0.1.0" >&2
  exit 1
fi
export CGO_ENABLED=${CGO_ENABLED:-0} GOFLAGS=${GOFLAGS:--trimpath}
module=$(go list -m)
base_url=${BASE_URL:-https://$module/releases/download/$VERSION}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir -p dist
cp LICENSE "$stage"
sed "s/@VERSION@/$VERSION/" config/krew/openshell.yaml.in >"$stage/manifest"
for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
  os=${platform%/*} arch=${platform#*/}
  archive=kubectl-openshell_${VERSION}_${os}_$arch.tar.gz
  GOOS=$os GOARCH=$arch go build -o "$stage/kubectl-openshell" \
    -ldflags "-s -w -X $module/internal/plugin/command.version=$VERSION" ./cmd/kubectl-openshell
  tar -czf "dist/$archive" -C "$stage" kubectl-openshell LICENSE
  checksum=$({ sha256sum "dist/$archive" 2>/dev/null || shasum -a 256 "dist/$archive"; } | cut -d ' ' -f 1)
  cat >>"$stage/manifest" <<ENTRY
    - selector:
        matchLabels: {os: $os, arch: $arch}
      uri: $base_url/$archive
      sha256: "$checksum"
      bin: kubectl-openshell
ENTRY
done
cp "$stage/manifest" dist/openshell.yaml
echo "dist/openshell.yaml"
