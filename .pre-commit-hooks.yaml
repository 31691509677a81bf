- id: cockpit
  name: cockpit
  description: Blocks an agent's unreported changes, and a change that breaks a claim. List it before any formatter.
  entry: cockpit hook pre-commit
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false

# pre-commit keeps git's refs to itself, and passes the first on in variables.
- id: cockpit-push
  name: cockpit (push)
  description: Checks the session record at the tip of the branch being pushed.
  entry: >-
    sh -c 'tip=${PRE_COMMIT_TO_REF:-$(git rev-parse "${PRE_COMMIT_LOCAL_BRANCH:-HEAD}")};
    echo "${PRE_COMMIT_LOCAL_BRANCH:-HEAD} $tip ${PRE_COMMIT_REMOTE_BRANCH:-HEAD} ${PRE_COMMIT_FROM_REF:-$tip}"
    | cockpit hook pre-push "$PRE_COMMIT_REMOTE_NAME" "$PRE_COMMIT_REMOTE_URL"'
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
