# Written by steward. Turn on "Pipelines must succeed" to make the gate binding.
.steward:
  image: python:3.15
  timeout: 30 minutes
  variables:
    GIT_DEPTH: "0"
  before_script:
    - |
      <install>
    # Install here whatever the tests in .steward/config.yaml need.

steward-gate:
  extends: .steward
  stage: <stage>
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - git fetch --quiet origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/remotes/origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - steward manifest check --base "origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - steward doctor --ci
    - steward knowledge check --rule-coverage

# Advice only. It needs GITLAB_TOKEN, a masked variable with the `api` scope, and runs none of the branch's code.
steward-review:
  extends: .steward
  stage: .post  # so that it sees how the other jobs ended
  allow_failure: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $GITLAB_TOKEN
      when: always
  script:
    - git fetch --quiet origin "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - git checkout --quiet --detach FETCH_HEAD
    - steward runs review "$CI_MERGE_REQUEST_IID" --trigger pull_request_synchronized --publish

steward-regression:
  extends: .steward
  stage: <stage>
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == <base>
  script:
    - steward manifest archive --all-tests --base HEAD
