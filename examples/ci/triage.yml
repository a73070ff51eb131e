# For .github/workflows. It runs from the default branch after your CI, so it can comment on pull
# requests from forks. That is safe because it checks nothing out and runs none of their code.
name: Triage
on:
  workflow_run:
    workflows: [CI]
    types: [completed]
permissions:
  actions: write # read is enough without rerun
  checks: read
  contents: read
  pull-requests: write
  statuses: read
concurrency:
  group: wick-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}
jobs:
  triage:
    if: contains(fromJSON('["pull_request", "merge_group"]'), github.event.workflow_run.event)
    runs-on: ubuntu-24.04
    steps:
      - uses: OWNER/wick@COMMIT
        with:
          comment: true
          rerun: true
          fail-on: none
