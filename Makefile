# STACK=name picks another stack, and CONFIG=file another stack file.
export STACK CONFIG MACHINE

# One set of flags for everything, so that each package is compiled once.
# Pulumi's generated SDKs compile a third faster without inlining and debug data.
export CGO_ENABLED := 0
export GOFLAGS := -trimpath -buildvcs=false '-gcflags=github.com/pulumi/pulumi-...=-l -dwarf=false'

slipway := go run ./cmd/slipway

.PHONY: help up preview summary destroy status logs rehearse airgap test lint e2e e2e-day-two e2e-aws schema

help:
	@echo 'make up | preview | summary | destroy | status | logs MACHINE=m | rehearse | airgap   [STACK=name] [CONFIG=file]'
	@echo 'make test | lint | e2e | e2e-day-two | e2e-aws | schema'

up preview summary destroy status logs rehearse airgap:
	@$(slipway) $@

test:
	go test -vet=off ./...

lint:
	go vet -tags e2e,slow ./...
	"$$($(slipway) tool golangci-lint)" run
	"$$($(slipway) tool actionlint)"
	"$$($(slipway) tool shellcheck)" .ci/run plugins/* $$(find internal -name '*.sh')

e2e:
	go test -tags e2e -count=1 -p=1 -timeout=30m -v ./test/e2e ./test/aws

e2e-day-two:
	go test -tags e2e -count=1 -timeout=90m -v ./test/daytwo

e2e-aws:
	go test -tags e2e,slow -count=1 -timeout=60m -v ./test/aws

schema:
	go test ./stacks -run TestSchema -update
