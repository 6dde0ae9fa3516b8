- id: turnlint
  name: turnlint
  description: Check the recordings that a commit changes.
  entry: turnlint check --force-exclude
  language: rust
  files: '(?i)\.(json|jsonl|ndjson|har|traj|eval|txt)(\.gz|\.zst)?$'
  # turnlint uses every core itself.
  require_serial: true

- id: turnlint-course
  name: turnlint (whole course)
  description: Check every lesson and recording, as a changed recording can outdate any lesson.
  entry: turnlint check
  language: rust
  files: '(?i)\.(json|jsonl|ndjson|har|traj|eval|txt|md|toml|lock)(\.gz|\.zst)?$'
  pass_filenames: false
