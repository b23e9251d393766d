// The link function brings one link to where it should be.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/peerage/peerage/internal/function"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/reconcile"
)

func main() { lambda.Start(steps.Bind(function.Env(), reconcile.Handle)) }
