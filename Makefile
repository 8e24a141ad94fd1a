export CGO_ENABLED := 0

BIN ?= bin
# make lint builds the linter, unless LINTER names an installed one.
LINTER ?= .cache/golangci-lint

.PHONY: all test lint vet golangci demo cluster-demo bench clean

# The seven programs, into bin/.
all:
	go build -o $(BIN)/ ./cmd/...

test:
	go test ./...

lint: vet golangci

# In one workspace, the two modules' dependencies are analysed once.
vet golangci: export GOWORK := $(abspath .cache/go.work)

vet: .cache/go.work
	go vet ./... ./bench/...

golangci: .cache/go.work $(LINTER)
	$(LINTER) run $(LINTFLAGS) ./... ./bench/...

.cache/go.work: go.mod
	mkdir -p .cache && rm -f $@ && cd .cache && go work init .. ../bench

.cache/golangci-lint: tools/go.mod tools/go.sum
	GOWORK=off go build -C tools -o ../$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint

demo:
	go build -o $(BIN)/ ./cmd/trawl
	go run ./examples/demo $(BIN)/trawl

cluster-demo:
	go build -o $(BIN)/ ./cmd/trawl
	PATH="$(abspath $(BIN)):$$PATH" examples/cluster.sh

# BENCH chooses suites and sets flags: see docs/performance.md.
bench: all
	go build -C bench -o $(abspath $(BIN))/bench/ ./...
	$(BIN)/bench/bench -bin $(BIN) $(BENCH)

clean:
	rm -rf bin .cache
