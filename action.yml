name: turnlint
description: Check recorded agent transcripts and lessons, and optionally build the course
branding: { icon: check-circle, color: green }

inputs:
  paths:
    description: Files and folders to check, one per line
    default: .
  args:
    description: More options for `turnlint check`, separated by spaces, such as `--strict`
    default: ""
  site:
    description: If set, the first path is built as a course into this folder
    default: ""
  build-args:
    description: More options for `turnlint build`, separated by spaces, such as `--allow-pending`
    default: ""

runs:
  using: composite
  steps:
    - name: Name this version
      id: version
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        sources=$(find Cargo.toml Cargo.lock src schema templates samples -type f | sort)
        echo "hash=$(git hash-object --stdin-paths <<< "$sources" | git hash-object --stdin)" >> "$GITHUB_OUTPUT"

    - uses: actions/cache/restore@v5
      id: cache
      with:
        path: ${{ runner.temp }}/turnlint
        key: turnlint-${{ runner.os }}-${{ runner.arch }}-${{ steps.version.outputs.hash }}

    - name: Install
      shell: bash
      run: |
        root="$RUNNER_TEMP/turnlint"
        [ -d "$root/bin" ] || cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$root"
        echo "$root/bin" >> "$GITHUB_PATH"

    # Saved before the check, as `actions/cache` would save nothing in a job that fails.
    - uses: actions/cache/save@v5
      if: steps.cache.outputs.cache-hit != 'true'
      with:
        path: ${{ runner.temp }}/turnlint
        key: ${{ steps.cache.outputs.cache-primary-key }}

    # Inputs arrive as variables, so that nothing in them is read as shell code.
    - name: Check
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SITE: ${{ inputs.site }}
        INPUT_BUILD_ARGS: ${{ inputs.build-args }}
      run: |
        paths=()
        while IFS= read -r path; do [ -z "$path" ] || paths+=("$path"); done <<< "$INPUT_PATHS"
        read -ra args <<< "$INPUT_ARGS"
        turnlint check --format github "${args[@]}" -- "${paths[@]}"
        read -ra args <<< "$INPUT_BUILD_ARGS"
        [ -z "$INPUT_SITE" ] || turnlint build "${args[@]}" --output "$INPUT_SITE" -- "${paths[0]}"
