package config

import (
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/strictyaml"
)

func (c *Config) readEnforce(n strictyaml.Node) []network.Principal {
	if n.Given() && !c.Observe {
		n.Fail("enforce picks the links to act on under `mode: observe`, and without that all are acted on: add `mode: observe`, or remove enforce")
	}
	principals := values(n, c.principal(ParseConsent))
	slices.SortFunc(principals, func(a, b network.Principal) int { return strings.Compare(a.String(), b.String()) })
	return principals
}
