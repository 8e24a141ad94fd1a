# Only the race detector needs cgo.
export CGO_ENABLED := $(if $(filter -race,$(GOFLAGS)),1,0)

BIN ?= bin
# What the three test targets test, and further flags for go test.
PACKAGES ?= ./...
TESTFLAGS ?=
# make lint builds the linter, unless LINTER names an installed one.
LINTER ?= .cache/golangci-lint
# Where make dist writes, for which platforms, and further flags for the go command.
DIST ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DISTFLAGS ?= -trimpath
# Beside the tag, these only save compile time: the program has no debugging information,
# and a huge JSON library that comes with Arrow is not optimised.
SLIMFLAGS ?= -tags=slim -ldflags=-s -gcflags=all=-dwarf=false '-gcflags=github.com/goccy/go-json/...=-dwarf=false -N -l'
# The demo's few pages need no speed, so its slim build is not optimised at all.
DEMOFLAGS ?= -tags=slim -ldflags=-s '-gcflags=all=-dwarf=false -N -l'

.PHONY: all slim dist test test-full test-race beyond-race raced-tests testreport lint vet golangci api api-baseline demo cluster-demo model bench clean

# The seven programs, into bin/.
all:
	go build -o $(BIN)/ ./cmd/...

# trawl without the components that are slow to compile. It lies apart, so as not to replace a full one.
# GOGC has the compiler collect its garbage less often.
slim demo: export GOGC ?= 400
slim:
	go build $(SLIMFLAGS) -o $(BIN)/slim/ ./cmd/trawl

# The archives of a release: see docs/install.md.
dist:
	GOFLAGS="$$(go env GOFLAGS) $(DISTFLAGS)" go run ./internal/app/dist "$(DIST)" $(PLATFORMS)

# The quick tier and the full one. Each ends with a list of what it skipped, and why.
test-full: export TRAWL_FULL := 1
test test-full: testreport
	.cache/testreport -timeout 40m $(TESTFLAGS) $(PACKAGES)

# The race pass takes every package but these, which start no goroutine. It reaches
# them through the stages that call them side by side. The last two are suites: the
# packages that they drive have whole-program tests of their own.
NOT_RACED := app/% content/chunk content/document content/document/% content/fingerprint content/maincontent/% \
	content/paging content/sketch content/words crawldir/alarm crawldir/lookup crawldir/outage crawldir/pages \
	crawldir/scope export export/% harvest/jobfile harvest/learn/% inspect/changes inspect/explain net/queuepolicy net/robots \
	score/% sink text/% upkeep/dedup upkeep/gc upkeep/rank url/% test/crashtest test/e2e test/racedtests
RACED = $(filter-out $(addprefix example.com/trawl/internal/,$(NOT_RACED)),$(shell go list ./...))
test-race: PACKAGES = $(RACED)

# The race pass runs every test of most of its packages at full size: of those whose tests
# never ask for the tier or the detector, and never skip. This lists all the other packages.
ASKS_FOR_TIER := testenv\.(Size|Full|Race|Apps|OpenSearch)|Skip|go:build
beyond-race:
	@go list ./... | while read -r name; do \
		case " $(RACED) " in *" $$name "*) grep -qsE '$(ASKS_FOR_TIER)' ".$${name#example.com/trawl}"/*_test.go || continue;; esac; \
		echo "$$name"; \
	done

# In the packages of beyond-race too, most tests are the same in both tiers. This prints a pattern of their names.
raced-tests:
	@go run ./internal/test/racedtests $(subst example.com/trawl,.,$(addprefix +,$(RACED)) $(filter-out $(RACED),$(shell go list ./...)))

# GOFLAGS also reaches the programs that tests build. No result is taken from
# Go's cache, which knows nothing of a race in a child process.
test-race: testreport
	CGO_ENABLED=1 GOFLAGS="$$(go env GOFLAGS) -race" .cache/testreport -count=1 -timeout 40m $(TESTFLAGS) $(PACKAGES)

testreport:
	go build -o .cache/ ./internal/test/testreport

lint: vet golangci

# In one workspace, the two modules' dependencies are analysed once.
vet golangci: export GOWORK := $(abspath .cache/go.work)

vet: .cache/go.work
	go build ./bench/...
	go vet ./... ./bench/...
	go vet -tags slim .

golangci: .cache/go.work $(LINTER)
	$(LINTER) run ./... ./bench/...
	$(LINTER) run --build-tags slim .

.cache/go.work: go.mod
	mkdir -p .cache && rm -f $@ && cd .cache && go work init .. ../bench

.cache/golangci-lint: tools/go.mod tools/go.sum
	GOWORK=off go build -C tools -o ../$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint

# Fails on a change that could break a program built on the last release's public packages.
api: .cache/apidiff
	tools/api.sh $(abspath $<)

# Stores the public packages of a release for make api. RELEASE is its commit or tag.
RELEASE ?= 725c794
api-baseline: .cache/apidiff
	tools/api.sh $(abspath $<) $(RELEASE)

.cache/apidiff: tools/go.mod tools/go.sum
	GOWORK=off go build -C tools -o ../$@ golang.org/x/exp/cmd/apidiff

demo:
	go build $(DEMOFLAGS) -o $(BIN)/demo/ ./cmd/trawl
	go run $(DEMOFLAGS) ./examples/demo $(BIN)/demo/trawl

cluster-demo:
	go build -o $(BIN)/ ./cmd/trawl
	PATH="$(abspath $(BIN)):$$PATH" examples/cluster.sh

# Trains the model of main content. MODEL=-validate or MODEL=-test measures in place of that: see docs/main-content.md.
MODEL ?= -o internal/content/maincontent/model.gob
BENCHMARKS := .cache/extraction/wcxb .cache/extraction/trafilatura
model: $(BENCHMARKS)
	go run ./internal/content/maincontent/train $(MODEL) $^

.cache/extraction/%: ../shared/extraction/%.tar.xz
	mkdir -p $@ && tar -xf $< -C $@

# BENCH chooses suites and sets flags: see docs/performance.md.
bench: all
	go build -C bench -o $(abspath $(BIN))/bench/ ./...
	$(BIN)/bench/bench -bin $(BIN) $(BENCH)

clean:
	rm -rf bin dist .cache
