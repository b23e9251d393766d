package plan

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// declaredNotice starts the Notice of something that an operator declared.
const declaredNotice = "declared "

// DiscoverDeclared returns the links that the config and manual starts ask for.
// With a VPC, it looks only at the peerings and meshes that may name it.
func (w World) DiscoverDeclared(only *network.VPC) []Found {
	d := &discovery{World: w}
	concerns := func(refs ...network.Ref) bool {
		return only == nil || slices.ContainsFunc(refs, func(r network.Ref) bool {
			return r.Names(only.Place) || r.Within(only.Scope) && r.Selector.Matches(only.Tags)
		})
	}
	manual, _ := w.Facts.Declared() // a failed ledger read ends the run before its result is used
	for _, entry := range slices.Concat(w.Config.Peerings, manual) {
		if !entry.Disabled && concerns(entry.Requester.VPC, entry.Accepter.VPC) {
			d.declared(entry)
		}
	}
	for _, mesh := range w.Config.Meshes {
		if concerns(mesh...) {
			d.mesh(mesh, only)
		}
	}
	if only == nil {
		d.configuredShares()
		d.found = append(d.found, w.DiscoverStaticRoutes()...)
	}
	return d.found
}

// DiscoverPair returns the link, or the notice, that one peerings entry stands for.
func (w World) DiscoverPair(entry config.Peering) Found {
	d := &discovery{World: w}
	d.declared(entry)
	return d.found[0]
}

func (d *discovery) declared(entry config.Peering) {
	key := link.Key{Kind: link.Peering, Form: link.FormUnmetDeclaration, Notice: fmt.Sprintf("%speering %q with %q", declaredNotice, entry.Requester.VPC, entry.Accepter.VPC)}
	requester, ok := d.resolve(key, "the declared requester", entry.Requester.VPC, network.Place{})
	if !ok {
		return
	}
	key.Ends = []network.Place{requester}
	accepter, ok := d.resolve(key, "the declared accepter for "+requester.String(), entry.Accepter.VPC, requester)
	if !ok {
		return
	}
	if ref := entry.Requester.VPC; ref.Region == "" && !d.Manages(requester.Scope) {
		requester = d.findExternal(ref, accepter)[0]
	}
	d.link(link.Pair(requester, accepter))
}

func (d *discovery) mesh(refs []network.Ref, only *network.VPC) {
	var members []network.Place
	for _, ref := range refs {
		found, err := d.Find(ref, network.Place{})
		key := link.Key{Kind: link.Peering, Form: link.FormUnmetDeclaration, Notice: fmt.Sprintf("%smesh member %q", declaredNotice, ref), Watch: string(ref.Account)}
		members = append(members, found...)
		if err != nil {
			d.notice(key, link.Blocked, fmt.Sprintf("the mesh member %q: %v", ref, err))
		} else if len(found) == 0 {
			d.notice(key, link.Waiting, fmt.Sprintf("the mesh member %q is no managed VPC yet", ref))
		}
	}
	slices.SortFunc(members, network.Place.Compare)
	if members = slices.Compact(members); len(members) > maxPeerings+1 {
		d.notice(link.Key{Kind: link.Peering, Form: link.FormUnmetDeclaration, Notice: fmt.Sprintf("%smesh %q", declaredNotice, refs[0])}, link.Blocked,
			fmt.Sprintf("the mesh has %d VPCs, and AWS's highest quota is %d peerings for each. Use a Transit Gateway", len(members), maxPeerings))
		return
	}
	for i, a := range members {
		for _, b := range members[i+1:] {
			if only == nil || only.Place == a || only.Place == b {
				d.link(link.Pair(a, b))
			}
		}
	}
}

func (d *discovery) configuredShares() {
	for _, share := range d.Config.Shares {
		for _, ref := range share.Subnets {
			vpc, err := d.vpcOfSubnet(ref)
			if err != nil {
				d.notice(link.Key{Kind: link.Share, Form: link.FormUnmetDeclaration, Notice: fmt.Sprintf("%sshare of %s", declaredNotice, ref)}, link.Blocked, err.Error())
				continue
			}
			for _, with := range share.With {
				d.link(shareKey(vpc, ref.ID, with))
			}
		}
	}
}

func (w World) vpcOfSubnet(ref network.Ref) (network.Place, error) {
	scopes, err := w.regionsOf(ref.Account), error(nil)
	if ref.Account == "" {
		scopes, err = w.searchable()
	}
	for _, scope := range scopes {
		if !ref.Within(scope) || !w.Manages(scope) {
			continue
		}
		subnets, failure := w.Facts.Subnets(scope.At(""))
		if i := slices.IndexFunc(subnets, func(s network.Subnet) bool { return s.ID == ref.ID }); i >= 0 {
			return scope.At(subnets[i].VPC), nil
		}
		err = firstError(err, failure)
	}
	return network.Place{}, firstError(err, fmt.Errorf("`shares` names %s, which was not found in a managed account, so nothing is shared for it. "+
		"Name an existing subnet as 111111111111/us-east-1/subnet-0abc1234 or by its ARN", ref))
}

// DiscoverStaticRoutes returns the links that hold the gateways' static routes.
func (w World) DiscoverStaticRoutes() []Found {
	var found []Found
	for _, n := range w.Config.Transit {
		for _, region := range w.Config.Regions {
			if len(n.Routes) == 0 {
				break
			}
			if at, _ := w.GatewayFor(n, region); at.ID != "" { // the network's attachments report a missing gateway
				found = append(found, Found{Key: link.StaticRoutes(at)})
			}
		}
	}
	return found
}
