// The query function answers viewers' questions and checks approvers' orders. Its role cannot change a network or the ledger.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/peerage/peerage/internal/function"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/readonly"
)

func main() { lambda.Start(steps.Bind(function.ViewerEnv(), readonly.Handle)) }
