version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable:
    - exhaustive
  settings:
    exhaustive:
      # A default case does not count, so that a new value is never handled as some other one.
      default-signifies-exhaustive: false
      # These are AWS's own lists, which are open: it may add a value at any time.
      ignore-enum-types: 'network\.(Kind|PeeringState|AttachmentState)$|aws-sdk-go-v2/'
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
