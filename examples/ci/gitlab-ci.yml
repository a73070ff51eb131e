# For .gitlab-ci.yml. Set WICK_TARBALL, WICK_SHA256 and GITLAB_TOKEN as the project's variables.
.wick:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: always
  before_script:
    - apt-get update -qq && apt-get install -qq --yes ca-certificates curl git
    - curl --fail --silent --show-error --location --output /tmp/wick.tar "$WICK_TARBALL"
    - echo "$WICK_SHA256  /tmp/wick.tar" | sha256sum --check
    - tar --extract --file /tmp/wick.tar --directory /usr/local --strip-components=1

wick-schema:
  extends: .wick
  variables:
    GIT_DEPTH: 0
  script:
    - wick schema check --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --format junit >schemas.xml
  artifacts:
    when: always
    reports:
      junit: schemas.xml

wick-triage:
  extends: .wick
  stage: .post
  variables:
    GIT_STRATEGY: none
  cache:
    key: wick-history
    paths: [.wick]
    when: always
  script:
    - wick triage --db .wick/history.db --comment --fail-on none
