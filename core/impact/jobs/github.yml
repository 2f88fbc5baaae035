# Written by steward. Make the job `gate` a required check.
name: steward
on:
  pull_request:
  pull_request_review:
    types: [submitted, dismissed]
  push:
    branches: [<base>]
permissions:
  contents: read
env:
  STEWARD_SOURCE: ${{ vars.STEWARD_SOURCE }}
defaults:
  run:
    shell: bash
jobs:
  gate:
    if: github.event_name != 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: read
      checks: read
      statuses: read
    env:
      BASE: ${{ github.event.pull_request.base.ref }}
      BRANCH: ${{ github.event.pull_request.head.ref }}
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - name: Install steward
        run: |
          <install>
      # Install here whatever the tests in .steward/config.yaml need.
      - name: Impact Manifest
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: steward manifest check --base "origin/$BASE" --branch "$BRANCH" --markdown | tee -a "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        run: steward doctor --ci
      - if: ${{ !cancelled() }}
        run: steward knowledge check --rule-coverage

  # Advice only. It holds a token that can write, so it runs none of the pull request's code.
  steward-review:
    needs: gate
    if: ${{ !cancelled() && github.event_name != 'push' }}
    continue-on-error: true
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      pull-requests: write
      checks: read
      statuses: read
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.base.ref }}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - name: Install steward
        run: |
          <install>
      - env:
          GITHUB_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          TRIGGER: >-
            ${{ github.event_name == 'pull_request_review' && 'review_submitted'
            || github.event.action == 'synchronize' && 'pull_request_synchronized' || 'pull_request_opened' }}
        run: steward runs review "$NUMBER" --trigger "$TRIGGER" --publish --wait 600

  regression:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - name: Install steward
        run: |
          <install>
      # Install here whatever the tests in .steward/config.yaml need.
      - run: steward manifest archive --all-tests --base HEAD
