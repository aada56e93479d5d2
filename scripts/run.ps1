& "$PSScriptRoot/lib/bash.ps1" run @args
exit $LASTEXITCODE
