# make release runs this. It only writes files: .github/workflows/release.yaml publishes them.
version: 2
project_name: openshell-operator

snapshot:
  version_template: '{{ trimprefix .Env.VERSION "v" }}'

# GoReleaser builds an image only with Docker or into a registry, and packages no chart.
before:
  hooks:
    - hack/release.sh bin/release

builds:
  - main: ./cmd/kubectl-openshell
    binary: kubectl-openshell
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath, -tags=grpcnotrace]
    ldflags: ['-s -w -X {{ .ModulePath }}/internal/version.release={{ .Env.VERSION }}']
    mod_timestamp: '{{ .CommitTimestamp }}'

archives:
  - name_template: 'kubectl-openshell_{{ .Env.VERSION }}_{{ .Os }}_{{ .Arch }}'
    files: [LICENSE]

sboms:
  - artifacts: archive

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: bin/release/*

krews:
  - name: openshell
    skip_upload: true
    repository: {owner: openshell-operator, name: krew-index}
    url_template: '{{ .Env.BASE_URL }}/{{ .ArtifactName }}'
    homepage: https://github.com/openshell-operator/openshell-operator
    short_description: Shells into OpenShell sandboxes that reconnect
    description: |-
      Goes from the name of a Sandbox of openshell-operator to a shell, with your own
      Kubernetes rights and no set-up. The shell shows drain notices whatever program
      is running, and reconnects when its gateway comes back. The plugin also runs
      commands, copies files, forwards ports, follows logs, draws gateways and their
      sandboxes, imports existing sandboxes and checks an installation.
    caveats: |-
      For completion, link the plugin under the name that kubectl looks for:
        ln -s kubectl-openshell "${KREW_ROOT:-$HOME/.krew}/bin/kubectl_complete-openshell"

changelog:
  disable: true
