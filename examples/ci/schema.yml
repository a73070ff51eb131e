# For .github/workflows.
name: Schemas
on: [pull_request, merge_group]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/wick@COMMIT
        with:
          command: schema
