// The resolve function takes the workflow's input in, and reports its outcome.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/peerage/peerage/internal/function"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/dispatch"
)

func main() { lambda.Start(steps.Bind(function.Env(), dispatch.Handle)) }
