# shellcheck shell=bash
# Runs checks and adds up their results. A check's output is shown only if it fails.

passed=0 failed=0 skipped=0
counts_line='^([0-9]+) passed, ([0-9]+) failed, ([0-9]+) skipped$'

# record LABEL PASSED FAILED SKIPPED START_TIME OUTPUT
record() {
    local verdict=ok
    if (($3 > 0)); then
        verdict=FAIL
        printf '%s\n' "$6"
    elif (($2 == 0)); then
        verdict=skip
    fi
    passed=$((passed + $2)) failed=$((failed + $3)) skipped=$((skipped + $4))
    printf '%-4s  %-44s %4d ok %3d failing %3d skipped %4d s\n' \
        "$verdict" "$1" "$2" "$3" "$4" $((SECONDS - $5))
}

# Sets `output` and `status`. Within `if` or `||`, the command would run with `set -e` ignored.
capture() {
    set +e
    output=$(
        exec 2>&1 </dev/null
        set -e
        "$@"
    )
    status=$?
    set -e
}

# check LABEL COMMAND...: one test, which passes if the command succeeds.
check() {
    local start=$SECONDS output status
    capture "${@:2}"
    record "$1" $((status == 0)) $((status != 0)) 0 "$start" "$output"
}

skip() {
    record "$1" 0 0 1 "$SECONDS" ""
}

# suite LABEL COMMAND...: many tests, whose runner ends with "N passed, N failed, N skipped". One
# that gives no counts, runs nothing, or fails without owning up to it counts as a failed test.
suite() {
    local start=$SECONDS output status good=0 bad=0 left=0
    capture "${@:2}"
    if [[ ${output##*$'\n'} =~ $counts_line ]]; then
        good=${BASH_REMATCH[1]} bad=${BASH_REMATCH[2]} left=${BASH_REMATCH[3]}
    fi
    if ((bad == 0 && (status != 0 || good == 0))); then
        bad=1
        output+=$'\n'"The runner ended with status $status after $good passed tests."
    fi
    record "$1" "$good" "$bad" "$left" "$start" "$output"
}

print_counts() {
    echo "$1 passed, $2 failed, $3 skipped"
}

# A script's last command, which gives its exit status.
finish() {
    print_counts "$passed" "$failed" "$skipped"
    ((failed == 0 && passed > 0))
}
