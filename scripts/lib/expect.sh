# shellcheck shell=bash disable=SC2154
# Checks of what a command prints. Sourced by a script that has a $scratch folder.

passed=0
failed=0

# expect NAME STATUS PATTERN COMMAND...: the command ends with that status, and its output matches the pattern.
expect() {
    local output status=0 start=$SECONDS
    # The output goes to a file, because the servers that Wine and MSBuild leave running would hold a pipe open.
    timeout 90 "${@:4}" &>"$scratch/output" </dev/null || status=$?
    output=$(<"$scratch/output")
    if ((status == $2)) && [[ $output =~ $3 ]]; then
        echo "ok      $1 ($((SECONDS - start)) s)"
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
