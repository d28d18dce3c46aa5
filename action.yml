name: deltacheck
description: Test a Delta Lake engine against a model, and fail on new bugs

inputs:
  install:
    description: The engines to install, with spaces between them, such as `deltalake@1.6.0 polars`
    default: ""
  command:
    description: "`run`, `replay`, `conform` or `report`"
    default: run
  arguments:
    description: The command's arguments, one to a line, such as `--seed=1`. They win over deltacheck.toml
    default: ""
  out:
    description: The folder for the report
    default: deltacheck-out
  artifact:
    description: The name under which that folder is uploaded. With none, it is not
    default: deltacheck-out${{ strategy.job-total > 1 && format('-{0}-{1}', github.job, strategy.job-index) || '' }}
  linked-engine:
    description: "`true` also builds the `delta-rs` engine, and with it DataFusion"
    default: "false"

outputs:
  status:
    description: The exit status. 0 is nothing new, 1 a failed gate, 2 a wrong call and 3 a run that could not be done
    value: ${{ steps.deltacheck.outputs.status }}

runs:
  using: composite
  steps:
    - id: source
      name: Hash the source and the system
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        # A binary that was built here may need this release's C library.
        hash=$({
          cat /etc/os-release 2>/dev/null || sw_vers -productVersion
          find Cargo.* harness fuzz specs golden-tables -type f -print0 | LC_ALL=C sort -z | xargs -0 cksum
        } | git hash-object --stdin)
        echo "hash=$hash" >>"$GITHUB_OUTPUT"

    - uses: actions/cache/restore@v5
      id: cache
      with:
        path: ${{ runner.temp }}/deltacheck
        key: deltacheck-${{ runner.os }}-${{ runner.arch }}-${{ inputs.linked-engine }}-${{ steps.source.outputs.hash }}

    - name: Fetch the released binary, if this is a release
      shell: bash
      env:
        LINKED: ${{ inputs.linked-engine }}
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        bin="$RUNNER_TEMP/deltacheck/bin"
        if [[ -x $bin/deltacheck || $LINKED = true || $REF != v[0-9]* ]]; then exit 0; fi
        url="$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$REF/deltacheck-$(uname -s)-$(uname -m).tar.gz"
        mkdir -p "$bin"
        if ! { curl --fail --silent --show-error --location --retry 2 "$url" | tar -xzf - -C "$bin" deltacheck &&
          "$bin/deltacheck" --version; }; then
          echo "$url has no binary that runs here, so one is built."
          rm -f "$bin/deltacheck"
        fi

    - name: Build deltacheck
      shell: bash
      env:
        LINKED: ${{ inputs.linked-engine }}
      run: |
        if [ ! -x "$RUNNER_TEMP/deltacheck/bin/deltacheck" ]; then
          features=(--no-default-features)
          if [ "$LINKED" = true ]; then features=(); fi
          rustup toolchain install 1.95 --profile minimal --no-self-update
          cargo +1.95 install --locked --path "$GITHUB_ACTION_PATH/harness/cli" --root "$RUNNER_TEMP/deltacheck" \
            --target-dir "$RUNNER_TEMP/deltacheck-build" "${features[@]}"
        fi
        echo "$RUNNER_TEMP/deltacheck/bin" >>"$GITHUB_PATH"

    # Saved here, and not at the end of the job, so that a red gate does not cost the next run a build.
    - uses: actions/cache/save@v5
      if: steps.cache.outputs.cache-hit != 'true'
      with:
        path: ${{ runner.temp }}/deltacheck
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Install the engines
      shell: bash
      env:
        ENGINES: ${{ inputs.install }}
      run: |
        read -ra engines <<<"${ENGINES//$'\n'/ }"
        for engine in "${engines[@]}"; do deltacheck engines install -- "$engine"; done

    - id: deltacheck
      name: Run deltacheck
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        ARGUMENTS: ${{ inputs.arguments }}
        OUT: ${{ inputs.out }}
      run: |
        arguments=()
        while read -r line; do
          line=${line%$'\r'}
          if [ -n "$line" ]; then arguments+=("$line"); fi
        done <<<"$ARGUMENTS"
        # An engine's message must not be taken for a workflow command.
        pause="deltacheck-$RANDOM$RANDOM$RANDOM"
        echo "::stop-commands::$pause"
        status=0
        deltacheck "$COMMAND" --out="$OUT" "${arguments[@]}" 2>&1 || status=$?
        echo "::$pause::"
        echo "status=$status" >>"$GITHUB_OUTPUT"
        exit "$status"

    - name: Show the summary
      if: always()
      shell: bash
      env:
        OUT: ${{ inputs.out }}
      run: if [ -f "$OUT/summary.md" ]; then cat -- "$OUT/summary.md" >>"$GITHUB_STEP_SUMMARY"; fi

    - uses: actions/upload-artifact@v7
      if: always() && inputs.artifact != ''
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}
        overwrite: true
