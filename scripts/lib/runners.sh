# shellcheck shell=bash
# The test runners, each made to end with the line of counts that `suite` reads.
# shellcheck source=scripts/lib/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/build.sh"
# shellcheck source=scripts/lib/tally.sh
source "$root/scripts/lib/tally.sh"

resolve_corpus
cd "$root" || exit

# run_criterion PROGRAM ARGUMENT...
run_criterion() {
    local report=$1.tap status=0 ok left
    : >"$report"
    "$@" --jobs "$(processors)" --tap="$report" || status=$?
    ok=$(grep -c '^ok ' "$report" || true)
    left=$(grep -c '^ok .*# SKIP' "$report" || true)
    grep -A8 '^not ok ' "$report" | grep -v '^ok ' || true
    print_counts $((ok - left)) "$(grep -c '^not ok ' "$report")" "$left"
    return "$status"
}

junit_count() {
    grep -o "<testsuite [^>]*" "$2" | grep -o " $1=\"[0-9]*" | tr -cd 0-9
}

# run_pytest ARGUMENT...
run_pytest() {
    local report=$build/pytest.xml status=0 bad left
    rm -f "$report"
    HYPOTHESIS_STORAGE_DIRECTORY=$build/cache/hypothesis \
        "$venv/bin/pytest" --quiet --junit-xml="$report" "$@" || status=$?
    [[ -f $report ]] || return 1
    bad=$(($(junit_count failures "$report") + $(junit_count errors "$report")))
    left=$(junit_count skipped "$report")
    print_counts $(($(junit_count tests "$report") - bad - left)) "$bad" "$left"
    return "$status"
}

# run_lua BUILD_NAME VARIABLE=VALUE...
run_lua() {
    env -u LUA_CPATH_5_4 LUA_CPATH="$build/$1/lua/.libs/?.so" "${@:2}" lua5.4 tests/lua/run.lua
}
