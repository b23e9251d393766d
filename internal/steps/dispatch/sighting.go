package dispatch

import (
	"github.com/peerage/peerage/internal/events"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/world"
)

// sighting is what was found where an event points. The functions here ignore
// failed reads, which are reported by the links that they concern.
type sighting struct {
	plan.Touched
	// tags are those of the VPC, subnet or group that was found last.
	tags network.Tags
}

// sight finds the VPCs and links that an event's resources belong to. If it finds none, as after a deletion, it takes the whole scope.
func sight(w world.World, hint events.Hint) sighting {
	if hint.Scope.IsGlobal() {
		return sightOutsideRegions(w, hint)
	}
	var s sighting
	everyVPC, _ := w.Facts.VPCs(hint.Scope.At(""))
	for _, id := range hint.Resources {
		resource := hint.Scope.At(id)
		s.Add(planner.TouchedBy(w, resource))
		if id.Kind() == network.KindVPC {
			s.VPCs = append(s.VPCs, resource) // even if it is gone, since its links then have to go
		}
		if part, found := findVPCPart(w, resource); found {
			s.Add(plan.Touched{VPCs: []network.Place{hint.Scope.At(part.vpc)}, Found: true})
			s.tags = part.tags
		}
	}
	if !s.Found {
		for _, vpc := range everyVPC {
			s.VPCs = append(s.VPCs, vpc.Place)
		}
	}
	s.Add(watchers(w, hint.Scope.Account, s.VPCs))
	return s
}

// sightOutsideRegions is for an event of a global service. One that names nothing stands for all that its account has there.
func sightOutsideRegions(w world.World, hint events.Hint) sighting {
	var s sighting
	for _, id := range hint.Resources {
		s.Add(planner.TouchedBy(w, hint.Scope.At(id)))
	}
	if len(hint.Resources) == 0 {
		s.Add(planner.TouchedBy(w, hint.Scope.At("")))
	}
	s.Add(watchers(w, hint.Scope.Account, nil))
	return s
}

// vpcPart is a VPC itself, or a subnet, table or group in it.
type vpcPart struct {
	vpc  network.ID
	tags network.Tags
}

func findVPCPart(w world.World, resource network.Place) (part vpcPart, found bool) {
	wholeScope := resource.At("")
	switch resource.ID.Kind() {
	case network.KindVPC:
		vpcs, _ := w.Facts.VPCs(wholeScope)
		vpc, found := list.Find(vpcs, func(v network.VPC) bool { return v.ID == resource.ID })
		return vpcPart{vpc: vpc.ID, tags: vpc.Tags}, found
	case network.KindSubnet:
		subnets, _ := w.Facts.Subnets(wholeScope)
		subnet, found := list.Find(subnets, func(s network.Subnet) bool { return s.ID == resource.ID })
		return vpcPart{vpc: subnet.VPC, tags: subnet.Tags}, found
	case network.KindTable:
		tables, _ := w.Facts.Tables(wholeScope)
		table, found := list.Find(tables, func(t network.Table) bool { return t.ID == resource.ID })
		return vpcPart{vpc: table.VPC}, found
	case network.KindGroup:
		groups, _ := w.Facts.Groups(wholeScope)
		group, found := list.Find(groups, func(g network.Group) bool { return g.ID == resource.ID })
		return vpcPart{vpc: group.VPC, tags: group.Tags}, found
	}
	return vpcPart{}, false
}

// watchers returns the notices that wait for something in this account or for one of these VPCs, with the VPCs that they are about.
func watchers(w world.World, account network.Account, vpcs []network.Place) plan.Touched {
	watched := []link.Owner{link.Watched(string(account))}
	for _, vpc := range vpcs {
		watched = append(watched, link.Watched(string(vpc.ID)))
	}
	var touched plan.Touched
	for _, owner := range watched {
		for _, e := range w.EntriesOf(owner) {
			touched.Add(plan.Touched{Links: []link.Key{e.Key}, VPCs: e.Key.Ends})
		}
	}
	return touched
}
