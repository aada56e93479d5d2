& "$PSScriptRoot/lib/bash.ps1" test @args
exit $LASTEXITCODE
