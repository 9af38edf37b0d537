name: kerlint
description: Find faults in Keras models, annotate them, and list what they cost in memory
branding:
  icon: layers
  color: red

inputs:
  paths:
    description: Files and folders to lint, split by spaces. Quote a path that has spaces.
    default: "."
  args:
    description: More options for `kerlint check`, such as `--fail-on error`
    default: ""
  working-directory:
    description: The folder to run in
    default: "."

runs:
  using: composite
  steps:
    # Into a folder of its own, so that the job's packages stay as they are.
    - name: Install kerlint
      shell: bash
      run: |
        python3 -P -m pip install --quiet --disable-pip-version-check --upgrade \
          --target "$RUNNER_TEMP/kerlint" "$GITHUB_ACTION_PATH"

    # The inputs are split by shlex, so no shell ever expands them.
    - name: Run kerlint
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_DIRECTORY: ${{ inputs.working-directory }}
      run: |
        cd -- "$INPUT_DIRECTORY"
        PYTHONPATH="$RUNNER_TEMP/kerlint" python3 -P -c '
        import os, shlex, sys
        from kerlint.cli import main
        options, paths = (shlex.split(os.environ[name]) for name in ("INPUT_ARGS", "INPUT_PATHS"))
        sys.exit(main(["check", "--format", "github", *options, "--", *paths]))
        '
