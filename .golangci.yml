version: "2"
linters:
  default: standard
  disable:
    - govet # make lint runs it
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocognit
    - misspell
    - nolintlint
    - unconvert
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    misspell:
      ignore-rules: [doub] # how SQLite tells a column of doubles
    staticcheck:
      # The ST checks are off by default. The last five build the SSA form of every
      # dependency, which takes most of the run and more than CI can spare.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -S1011, -SA4017, -SA4018, -SA4023, -SA5012]
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
