// The sweep function reads every account, for a sweep or a question.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/peerage/peerage/internal/function"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/sweeper"
)

func main() { lambda.Start(steps.Bind(function.Env(), sweeper.Handle)) }
