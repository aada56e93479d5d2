# Runs the script named by the first argument. On Windows, "bash" alone would be WSL's, so this takes Git's.
$ErrorActionPreference = 'Stop'
$name, $rest = $args
$bash = 'bash'
if ($env:OS -eq 'Windows_NT') {
    if (-not (Get-Command git -ErrorAction Ignore)) {
        throw 'Install Git for Windows (winget install Git.Git), and try again.'
    }
    $bash = Join-Path (git --exec-path) '../../../bin/bash.exe'
}
& $bash "$PSScriptRoot/../$name".Replace('\', '/') $rest
exit $LASTEXITCODE
