& "$PSScriptRoot/lib/bash.ps1" pack @args
exit $LASTEXITCODE
