package peering

import (
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// ownView returns the current connection as a side's owner sees it, or the zero value.
func (p pair) ownView(s side) network.Peering {
	return p.connections.seenBy(s.Place, p.connections.current.ID)
}

// ownsConnection reports whether the connection is ours, or will be once this plan has requested or accepted it.
func (p pair) ownsConnection() bool {
	if !p.connections.exists() {
		return true
	}
	current := p.connections.current
	_, ours := p.connections.claimOn(current)
	willAccept := current.State.Requested() && p.sideOf(current.Accepter.Place).Managed
	return ours || willAccept
}

func (p pair) isRequester(s side) bool {
	if p.connections.exists() {
		return p.connections.current.Requester.Place == s.Place
	}
	return p.requester().Place == s.Place
}

func dnsOf(s side) link.Resource { return link.Resource{Type: link.DNS, Of: s.Place} }

func (p pair) dnsChange(op link.Op, s side) link.Change {
	return link.Change{Op: op, Resource: dnsOf(s), Phase: link.PhaseDNS, Target: p.connections.target(), Requester: p.isRequester(s)}
}

// planDNS plans whether the peer resolves this side's host names.
func (p pair) planDNS(s side) {
	wanted := s.options.DNS != config.DNSOff
	isOn := p.ownView(s).Side(s.Place).DNS
	claim, claimed := p.Own.Claim(dnsOf(s))
	claimIsOutdated := claimed && claim.Target != p.connections.target()
	switch {
	case wanted && !isOn:
		p.switchOnDNS(s)
	case wanted && claimIsOutdated:
		// We switched it on for an earlier connection, not for this one. Pruning drops that claim.
	case wanted:
		p.Have(dnsOf(s), p.connections.target())
	case !isOn || claimed:
		// Pruning switches off what we switched on.
	case p.ownsConnection():
		p.Change(p.dnsChange(link.Remove, s))
	default:
		p.LeaveAlone(dnsOf(s), "is on, but Peerage neither set it nor made the connection")
	}
}

// switchOnDNS switches the option on if both VPCs allow it. Only with `dns: on` is it a problem if they do not.
func (p pair) switchOnDNS(s side) {
	peer := p.peerOf(s)
	required := s.options.DNS == config.DNSOn
	lacking, err := p.lackingDNS(s, peer)
	if err != nil {
		p.Problem("%v", err)
		p.Want(dnsOf(s))
		return
	}
	if lacking.ID != "" {
		if required {
			p.Problem("peerage:dns is on for %s, but %s does not have both enableDnsHostnames and enableDnsSupport. Switch them on", s.ID, lacking)
		}
		return
	}
	change := p.dnsChange(link.Add, s)
	if !required {
		change.Optional = true
		change.WishDigest = p.WishDigest()
		// An external VPC's attributes cannot be read, so only an earlier refusal tells that it does not allow it.
		if !peer.Managed && p.Refusal(dnsOf(s), change.WishDigest) != "" {
			return
		}
	}
	p.Add(change)
}

// lackingDNS returns the first managed VPC that lacks one of the two attributes which the option needs, or the zero place.
func (p pair) lackingDNS(sides ...side) (network.Place, error) {
	for _, s := range sides {
		if !s.Managed {
			continue
		}
		attributes, err := p.Facts.DNS(s.Place)
		if err != nil {
			return network.Place{}, err
		}
		if !attributes.Hostnames || !attributes.Support {
			return s.Place, nil
		}
	}
	return network.Place{}, nil
}
