package intent

import (
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
)

// ParseZone reads the tags of a hosted zone, which can only consent or be switched off. It ignores the
// keys of other resources, because CDK and Terraform's default_tags copy those to every zone of a stack.
func ParseZone(c *config.Config, owner network.Account, tags network.Tags) VPC {
	own := maps.Clone(tags)
	maps.DeleteFunc(own, func(key, _ string) bool {
		meant, found := resembles(key)
		return found && !slices.Contains(onZone.names, meant.name)
	})
	r := vpcReader{config: c, at: network.Scope{Account: owner}}
	r.Problems = take(onZone.read(own), r.use)
	return r.VPC
}
