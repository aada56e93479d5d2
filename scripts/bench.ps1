& "$PSScriptRoot/lib/bash.ps1" bench @args
exit $LASTEXITCODE
