package plan

import (
	"fmt"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// Found is a link that something asks for. A notice comes with its state and reason.
type Found struct {
	Key    link.Key
	State  link.State
	Reason string
}

// discovery collects links. err says that a read failed, so some may be missing.
type discovery struct {
	World
	found []Found
	err   error
}

func (d *discovery) link(key link.Key) { d.found = append(d.found, Found{Key: key}) }

func (d *discovery) notice(key link.Key, state link.State, reason string) {
	d.found = append(d.found, Found{Key: key, State: state, Reason: reason})
}

// Discover returns the links that a VPC's tags, its subnets' and groups' tags, and requests made by hand ask for.
func (w World) Discover(at network.Place) ([]Found, error) {
	e := w.end(at)
	if !e.reachable() || e.tags.Disabled {
		return nil, e.err
	}
	d := &discovery{World: w}
	for _, problem := range e.tags.Problems {
		d.badTag(at, at.ID, problem)
	}
	for _, peer := range e.tags.Peers {
		d.peer(at, peer)
	}
	for _, tag := range e.tags.Transits {
		d.transit(at, tag)
	}
	d.children(at)
	peerings, err := w.Facts.Peerings(at.Scope)
	for i := range peerings {
		if c := &peerings[i]; c.Accepter.Place == at && c.State.Requested() && c.Requester.Place != at {
			d.link(link.Pair(at, c.Requester.Place))
		}
	}
	return d.found, firstError(d.err, err)
}

func (d *discovery) badTag(vpc network.Place, on network.ID, problem intent.Problem) {
	key := link.BadTag(vpc, on, problem.Source)
	d.notice(key, link.Blocked, tagProblem(vpc.At(on), problem))
}

func (d *discovery) peer(at network.Place, tag intent.Peer) {
	key := link.UnmetTag(link.Peering, at, fmt.Sprintf("peer %q", tag.Ref))
	if peer, ok := d.resolve(key, fmt.Sprintf("%s on %s", tag.Key, at), tag.Ref, at); ok {
		d.link(link.Pair(at, peer))
	}
}

// resolve finds the one VPC that a reference names, or leaves a notice that says why not.
func (d *discovery) resolve(notice link.Key, source string, ref network.Ref, from network.Place) (network.Place, bool) {
	notice.Watch = string(ref.Account)
	if notice.Watch == "" {
		notice.Watch = string(ref.ID)
	}
	switch peer, err := d.One(ref, from); {
	case err != nil && ref.ID != "" && ref.Account != "" && ref.Region != "" && d.fault(ref) == "":
		return network.Scope{Account: ref.Account, Region: ref.Region}.At(ref.ID), true // the link's own plan says what is wrong
	case err != nil:
		d.notice(notice, link.Blocked, fmt.Sprintf("%s: %v", source, err))
	case peer.ID == "":
		d.notice(notice, link.Waiting, fmt.Sprintf("%s: no managed VPC is %q yet", source, ref))
	case peer == from:
		d.notice(notice, link.Blocked, fmt.Sprintf("%s names that VPC itself. Name the other one", source))
	default:
		return peer, true
	}
	return network.Place{}, false
}

func (d *discovery) transit(at network.Place, tag intent.Transit) {
	key := link.Key{Kind: link.Transit, Ends: []network.Place{at}}
	n, _ := d.Config.Network(tag.Network)
	gateway, err := d.GatewayFor(n, at.Region)
	key.Gateway = gateway
	if gateway.ID != "" {
		d.link(key)
		return
	}
	why := noGateway(n, at.Region)
	if err != nil {
		why = err.Error()
	}
	key = link.UnmetTag(link.Transit, at, "network "+n.Name)
	d.notice(key, link.Blocked, fmt.Sprintf("%s on %s: %s", tag.Key, at, why))
}

// children covers the tags of a VPC's subnets and security groups.
func (d *discovery) children(at network.Place) {
	subnets, subnetsErr := d.Facts.Subnets(at)
	groups, groupsErr := d.Facts.Groups(at)
	d.err = firstError(subnetsErr, groupsErr)
	for _, subnet := range subnets {
		tags := intent.ParseSubnet(subnet.Tags)
		for _, problem := range tags.Problems {
			d.badTag(at, subnet.ID, problem)
		}
		for _, share := range tags.Shares {
			d.link(shareKey(at, subnet.ID, share.Principal))
		}
	}
	for _, group := range groups {
		for _, problem := range intent.ParseGroup(group.Tags).Problems {
			d.badTag(at, group.ID, problem)
		}
	}
}

func shareKey(vpc network.Place, subnet network.ID, with network.Principal) link.Key {
	return link.Key{Kind: link.Share, Ends: []network.Place{vpc}, Subnet: subnet, With: with.String()}
}
