version: "2"

run:
  build-tags: [alerts, bench, contract, e2e]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - ginkgolinter
    - loggercheck
    - misspell
    - nilnesserr
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        grpc:
          files: ["!**/internal/openshell/**", "!**/test/**"]
          deny:
            - pkg: google.golang.org/grpc
              desc: gRPC stops at internal/openshell
            - pkg: google.golang.org/protobuf
              desc: protobuf stops at internal/openshell
        shipped-code:
          files: ["!$test", "!**/test/**", "!**/hack/**"]
          deny:
            - pkg: github.com/openshell-operator/openshell-operator/test
              desc: the simulator and the other test aids are never linked into a shipped program
        real-api-server:
          deny:
            - pkg: sigs.k8s.io/controller-runtime/pkg/client/fake
              desc: specs run on test/controlplane
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega, github.com/onsi/gomega/gstruct, github.com/openshell-operator/openshell-operator/test/testbed]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/openshell-operator/openshell-operator]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
