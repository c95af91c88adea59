SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := help

# hack/tools.sh pins every tool and installs it here on first use.
export TOOLS_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/openshell-operator
TOOLS := $(TOOLS_CACHE)/bin
install-tools = @hack/tools.sh $(1) >/dev/null

IMAGE ?= localhost/openshell-operator:dev
ARCH ?= $(shell go env GOARCH)

.PHONY: help
help: ## List the targets.
	@awk -F ':.*## ' '/^##@ / { printf "\n%s\n", substr($$0, 5) } /^[a-z0-9-]+:.*## / { printf "  %-20s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

##@ Try it

.PHONY: demo
demo: ## Play a drain on an embedded control plane and the simulator. KEEP=1 leaves it running.
	$(call install-tools,control-plane)
	go run ./hack/demo $(if $(filter 1,$(KEEP)),--keep)

.PHONY: kind-up kind-down
kind-up: ## Make a kind cluster with the operator, a managed Gateway and a Sandbox. Needs Docker or Podman.
	hack/kind.sh up

kind-down: ## Delete that cluster.
	hack/kind.sh down

##@ Build

.PHONY: build
build: ## Build the programs into bin/.
	go build -o bin/ ./cmd/...

.PHONY: image
image: ## Build the manager's image, named IMAGE, into dist/image.tar. Needs no Docker.
	go run ./hack/image --tag $(IMAGE) --arch $(ARCH) --output dist/image.tar

.PHONY: image-push
image-push: ## Build the manager's image and push it as IMAGE. ARCH may be a list, such as amd64,arm64.
	go run ./hack/image --tag $(IMAGE) --arch $(ARCH)

.PHONY: generate generate-deepcopy generate-crds generate-rbac generate-chart generate-protos
generate: generate-deepcopy generate-crds generate-rbac generate-chart generate-protos ## Regenerate everything below.

generate-deepcopy: ## Regenerate the API types' DeepCopy methods.
	$(call install-tools,controller-gen)
	$(TOOLS)/controller-gen object paths=./api/...

generate-crds: ## Regenerate config/crd/bases from the API types.
	$(call install-tools,controller-gen)
	$(TOOLS)/controller-gen crd paths=./api/... output:crd:dir=config/crd/bases
	cd config/crd && { printf 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n'; printf '  - %s\n' bases/*.yaml; } >kustomization.yaml

generate-rbac: ## Regenerate config/rbac/role.yaml from the markers in the code.
	$(call install-tools,controller-gen)
	$(TOOLS)/controller-gen rbac:roleName=openshell-operator output:rbac:dir=config/rbac \
		$(patsubst %,paths=./%/...,$(wildcard controllers internal cmd/manager))

generate-chart: generate-crds generate-rbac ## Regenerate the objects that the chart installs, from config/default.
	$(call install-tools,kustomize)
	$(TOOLS)/kustomize build config/default --output config/chart/manifests.yaml

generate-protos: ## Regenerate the gRPC code from the .proto files.
	$(call install-tools,buf protoc-gen-go protoc-gen-go-grpc)
	$(TOOLS)/buf format --write internal/openshell/wire
	PATH="$(TOOLS):$$PATH" buf generate --template hack/buf.gen.yaml

##@ Check

.PHONY: lint
lint: ## Run golangci-lint on all code.
	$(call install-tools,golangci-lint)
	$(TOOLS)/golangci-lint run

.PHONY: test
test: ## Run the specs, on a real API server and the simulator.
	$(call install-tools,control-plane helm kustomize)
	go test -timeout 30m ./...

.PHONY: test-contract
test-contract: python00 := $(TOOLS_CACHE)/python/openshell-0.0.116
test-contract: python01 := $(TOOLS_CACHE)/python/openshell-0.1.7
test-contract: ## Check our protos and the simulator against OpenShell's Python package. Needs Python 3.11.
	@$(MAKE) --no-print-directory --silent $(python00)/installed $(python01)/installed
	OPENSHELL_PYTHON_00=$(python00)/bin/python OPENSHELL_PYTHON_01=$(python01)/bin/python \
		go test -count=1 -tags contract ./test/contract/...

$(TOOLS_CACHE)/python/openshell-%/installed:
	python3 -m venv --clear $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check openshell==$*
	touch $@

.PHONY: test-e2e
test-e2e: ## Install the operator in the cluster that KUBECONFIG names, and test managed gateways there. See hack/e2e.sh.
	hack/e2e.sh

.PHONY: test-conformance
test-conformance: ## Run the conformance suite, on the simulator unless a real gateway is named.
	go test -count=1 -timeout 30m ./test/conformance/...

.PHONY: bench
bench: ## Measure the operator beside two baselines. Needs Linux, and takes about 6 minutes.
	$(call install-tools,control-plane agent-sandbox)
	CGO_ENABLED=0 go build -o bin/ ./cmd/manager
	go run ./test/bench --agent-sandbox $(TOOLS)/agent-sandbox $(BENCH_ARGS)

##@ Release

.PHONY: krew
krew: ## Build the plugin's archives and krew manifest into dist/. Needs VERSION, such as v0.1.0.
	config/krew/package.sh

.PHONY: test-alerts
test-alerts: ## Check the alert rules with promtool.
	$(call install-tools,promtool)
	PROMTOOL=$(TOOLS)/promtool go test -count=1 ./internal/metrics
