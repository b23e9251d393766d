package config

import (
	"fmt"
	"strings"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/strictyaml"
)

// maxMesh follows from EC2's highest quota of 125 peerings for a VPC.
const maxMesh = 126

var (
	peeringKeys = []string{"requester", "accepter", "enabled"}
	sideKeys    = []string{"vpc", "subnets", "cidrs", "dns", "name", "tags"}
)

// ParsePeering reads one entry of `peerings`, in JSON or YAML. A fault in it is an *Error.
func (c *Config) ParsePeering(data []byte) (Peering, error) {
	root, err := strictyaml.Parse(data, format)
	if err != nil {
		return Peering{}, err
	}
	peering := c.readPeering(root)
	if err := root.Err(); err != nil {
		return Peering{}, err
	}
	return peering, nil
}

func (c *Config) readPeerings(n strictyaml.Node) []Peering {
	lines := map[[2]string]int{}
	return strictyaml.Each(n, func(item strictyaml.Node) Peering {
		p := c.readPeering(item)
		a, b := identity(p.Requester.VPC), identity(p.Accepter.VPC)
		pair := [2]string{min(a, b), max(a, b)}
		if line, repeat := lines[pair]; repeat {
			item.Fail("line %d already declares this pair: keep one entry", line)
		}
		lines[pair] = item.Line()
		return p
	})
}

// identity is equal for two references that certainly name one VPC.
func identity(ref network.Ref) string {
	if ref.ID != "" {
		return string(ref.ID)
	}
	return ref.String()
}

func (c *Config) readPeering(n strictyaml.Node) Peering {
	o := n.Object(peeringKeys)
	var p Peering
	p.Requester = c.readSide(o.Need("requester"), "")
	p.Accepter = c.readSide(o.Need("accepter"), p.Requester.VPC.Account)
	p.Disabled = !strictyaml.ValueOr(o.Get("enabled"), ParseBool, true)
	if identity(p.Requester.VPC) == identity(p.Accepter.VPC) {
		o.Get("accepter").Fail("%s is the requester too: name two different VPCs", network.Quote(p.Accepter.VPC.String()))
	}
	return p
}

func (c *Config) readSide(n strictyaml.Node, home network.Account) Side {
	if !n.IsMapping() {
		return Side{VPC: strictyaml.Value(n, c.vpc(home))}
	}
	o := n.Object(sideKeys)
	return Side{VPC: strictyaml.Value(o.Need("vpc"), c.vpc(home)), Options: Options{
		Subnets: readJoined(o.Get("subnets"), ParseSubnets),
		CIDRs:   readJoined(o.Get("cidrs"), ParseCIDRs),
		DNS:     strictyaml.ValueOr(o.Get("dns"), ParseDNS, ""),
		Name:    strictyaml.ValueOr(o.Get("name"), ParseName, ""),
		Tags:    readTags(o.Get("tags"), maxTags-len(c.Tags)),
	}}
}

// readJoined reads an option that may be written as a YAML list, or as in a tag.
func readJoined[T any](n strictyaml.Node, parse func(string) (T, error)) (all T) {
	if !n.Given() {
		return all
	}
	several := len(n.Items()) > 1
	texts := strictyaml.Each(n, func(item strictyaml.Node) string {
		strictyaml.Value(item, parse) // so that a fault has the item's own line
		if several && strings.Contains(item.Text(), "=") {
			item.Fail("a selector stands alone: join its conditions with +, as in Env=prod+Tier=db, or list only ids")
		}
		return item.Text()
	})
	all, err := parse(strings.Join(texts, " "))
	n.Check(err)
	return all
}

// vpc reads a reference to a VPC. A selector with no account searches home, if there is one.
func (c *Config) vpc(home network.Account) func(string) (network.Ref, error) {
	return func(text string) (network.Ref, error) {
		ref, err := network.ParseRef(text, network.KindVPC)
		if err != nil {
			return ref, err
		}
		if ref.Selector != nil && ref.Account == "" {
			if home == "" {
				return ref, fmt.Errorf("the selector %s has no account to search: write ACCOUNT/ before it", network.Quote(text))
			}
			ref.Account = home
		}
		return ref, c.CheckRef(ref)
	}
}

func (c *Config) readMesh(n strictyaml.Node) []network.Ref {
	if !n.IsList() {
		n.Fail("each mesh is a list of its own: write meshes: [[A, B, C]]")
	}
	refs := values(n.Filled(), c.vpc(""))
	switch {
	case len(refs) == 1 && refs[0].ID != "":
		n.Fail("one VPC makes no mesh: name at least two, or a selector")
	case len(refs) > maxMesh:
		n.Fail("a mesh is limited to %d VPCs, as EC2 gives a VPC at most %d peerings: use a transit network", maxMesh, maxMesh-1)
	}
	return refs
}
