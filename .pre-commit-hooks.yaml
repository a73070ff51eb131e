# Hooks for pre-commit. Both need `wick` on the PATH.
- id: wick-schema-lint
  name: wick schema lint
  description: Find the mistakes in the operator schemas of the changed files.
  entry: wick schema lint
  language: system
  files: '(?i)\.(py|ya?ml|cpp|cc|cxx|c\+\+|cppm|h|hh|hpp|hxx|inl|inc|ipp|def|cu|cuh|mm|hip|sycl|mu)$'
  require_serial: true
- id: wick-schema-check
  name: wick schema check
  description: Compare the operator schemas with those at the merge base with the default branch.
  entry: wick schema check
  language: system
  pass_filenames: false
  # A deleted file can remove an operator, and matches no pattern of files.
  always_run: true
