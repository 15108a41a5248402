# STACK=name picks another stack, and CONFIG=file another stack file.
export STACK CONFIG MACHINE

# One set of flags for everything, so that each package is compiled once.
# Pulumi's generated SDKs compile a third faster without inlining and debug data.
export CGO_ENABLED := 0
export GOFLAGS := -trimpath -buildvcs=false '-gcflags=github.com/pulumi/pulumi-...=-l -dwarf=false'

slipway := go run ./cmd/slipway

commands := up preview summary destroy status logs rehearse airgap
suites := e2e-aws e2e-oci e2e-xen e2e-ssh e2e-addons e2e-day-two e2e-current e2e-outside

.PHONY: help $(commands) test lint e2e $(suites) xen-schema bench dist schema

help:
	@echo 'make $(commands)   [STACK=name] [CONFIG=file] [MACHINE=name]'
	@echo 'make test lint e2e $(suites) bench dist schema'

$(commands):
	@$(slipway) $@

test:
	go test -vet=off ./...

lint:
	go vet -tags e2e,slow ./...
	"$$($(slipway) tool golangci-lint)" run
	"$$($(slipway) tool actionlint)"
	"$$($(slipway) tool shellcheck)" .ci/run plugins/* $$(find components internal test -name '*.sh')

e2e:
	go test -tags e2e -count=1 -p=1 -timeout=30m -v ./components/oci ./test/e2e ./test/aws ./test/oci ./test/xen

# Each runs the package of its name under test, with the slow tests.
$(suites):
	go test -tags e2e,slow -count=1 -timeout=120m -v ./test/$(subst -,,$(@:e2e-%=%))

xen-schema:
	go run ./test/xoschema "$(SCHEMA)"

bench:
	go test -vet=off -run '^$$' -bench . ./components/aws ./components/oci
	go test -tags e2e -run '^$$' -bench . -benchtime=1x -timeout=0 ./test/bench

dist:
	mkdir -p dist
	git archive --prefix=slipway/ --output=dist/slipway.tar.gz HEAD

schema:
	go test ./stacks -run TestSchema -update
