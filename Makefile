export CGO_ENABLED := 0

.PHONY: all test lint demo bench clean

# The seven programs, into bin/.
all:
	go build -o bin/ ./cmd/...

test:
	go test ./...

lint:
	go vet ./...
	go build -C tools -o ../.cache/golangci-lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint
	.cache/golangci-lint run ./...

demo: all
	go run ./examples/demo bin/trawl

clean:
	rm -rf bin .cache
