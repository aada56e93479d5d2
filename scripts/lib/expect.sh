# shellcheck shell=bash
# Checks of what a command prints. Sourced.

passed=0
failed=0

# expect NAME STATUS PATTERN COMMAND...: the command ends with that status, and its output matches the pattern.
expect() {
    local output status=0
    output=$(timeout 300 "${@:4}" 2>&1 </dev/null) || status=$?
    if ((status == $2)) && [[ $output =~ $3 ]]; then
        echo "ok      $1"
        ((++passed))
    else
        printf 'FAILED  %s\nExpected status %s and /%s/; got status %s and:\n%s\n' "$1" "$2" "$3" "$status" "$output"
        ((++failed))
    fi
}

summarise() {
    echo "$passed passed, $failed failed"
    ((failed == 0))
}
