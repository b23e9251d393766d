package transit

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"

	"github.com/peerage/peerage/internal/guard"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/reach"
)

// screening sorts a VPC's ranges by whether its network may route them.
type screening struct {
	// offered get routes. confined are those of them that only some tables get.
	offered  []netip.Prefix
	confined []link.Confined
	// whyHeld says what waits for an approval, and contested are those of the ranges that would take someone else's traffic.
	whyHeld   []string
	contested []netip.Prefix
	// overlaps says what another VPC has already. No approval lifts that.
	overlaps []string
}

// screener judges the ranges of one link. It changes nothing.
type screener struct {
	vpcLink
	// tables are those that are to have the ranges, and reaching those of them that `propagate` names.
	tables, reaching []network.ID
	approval         link.Approval
	// others and without are the network but for this VPC. They take a ledger read, which a link with nothing new can do without.
	others  func() []occupant
	without func() *reach.Network
}

// screen judges ranges that are to be routed as in this placement.
func (l vpcLink) screen(ranges []netip.Prefix, p link.Placement) (screening, error) {
	near := sync.OnceValue(func() []link.Entry { return l.linksNear(ranges) })
	s := screener{vpcLink: l, tables: p.Tables(), reaching: slices.Concat(p.Propagate, p.Abroad)}
	s.others = sync.OnceValue(func() []occupant { return l.occupantsAmong(near()) })
	s.without = sync.OnceValue(func() *reach.Network { return l.networkWithoutOwn(near()) })
	approval := l.Record.Orders.ApprovalFor(p.Segment)
	if approval != nil {
		s.approval = *approval
	}
	if l.Recovering() { // a lost approval must not hide what was made on the strength of it
		s.approval.Ranges = slices.Concat(s.approval.Ranges, l.routedHere())
		s.approval.Contested = slices.Concat(s.approval.Contested, l.routedHere())
	}
	var result screening
	permitted := s.permit(ranges, approval != nil, &result)
	for _, r := range permitted {
		if err := s.admit(r, &result); err != nil {
			return screening{}, err
		}
	}
	result.offered = network.Sorted(result.offered)
	return result, nil
}

// routedHere returns the ranges that the gateway sends to the VPC's attachment now.
func (l vpcLink) routedHere() []netip.Prefix {
	var ranges []netip.Prefix
	for _, table := range l.gateway.Tables {
		for _, route := range table.Routes {
			if l.attachments.exists() && route.Target == l.attachments.current.ID && network.Covered(route.Destination.Range, l.VPC.Blocks()) {
				ranges = append(ranges, route.Destination.Range)
			}
		}
	}
	return network.Sorted(ranges)
}

// permit leaves out what needs an approval whatever else is on the network.
func (s screener) permit(ranges []netip.Prefix, approved bool, result *screening) []netip.Prefix {
	permitted, unapproved := plan.Permit{Approved: s.approval.Ranges, Bounded: approved}.Split(ranges)
	if len(unapproved) > 0 {
		result.whyHeld = append(result.whyHeld, fmt.Sprintf("%s of %s is public or was added after the approval, so it is kept off the gateway", list.Text(unapproved), s.VPC.Place))
	}
	if len(permitted) <= plan.MaxOffer || network.AllCovered(permitted, s.approval.Ranges) {
		return permitted
	}
	result.whyHeld = append(result.whyHeld, fmt.Sprintf("%s offers %d ranges, and more than %d need approval: %s", s.VPC.Place, len(permitted), plan.MaxOffer, list.Text(permitted)))
	return network.Common(permitted, s.live())
}

// live returns the ranges that an earlier run has let the VPC offer where it is to stay.
func (s screener) live() []netip.Prefix {
	was := s.Record.Memory.Placement
	switch {
	case was == nil || s.moved():
		return nil
	case !was.Indexed: // only what the gateway shows has been kept from others
		return network.Common(was.Blocks, s.shownPlacement().Blocks)
	}
	return was.Blocks
}

// admit adds a range to the result. If something stands in its way, only what is live of it stays, in the tables that have it.
func (s screener) admit(r netip.Prefix, result *screening) error {
	fresh := s.tablesNewTo(r)
	if len(fresh) == 0 {
		result.offered = append(result.offered, r)
		return nil
	}
	overlap := s.overlap(r, fresh)
	taken, err := s.taken(r, fresh)
	switch {
	case overlap != "":
		result.overlaps = append(result.overlaps, overlap)
	case err != nil:
		return err
	case taken != "":
		result.contested = append(result.contested, r)
		result.whyHeld = append(result.whyHeld, fmt.Sprintf("%s of %s would take %s, so it is kept off the gateway", r, s.VPC.Place, taken))
	default:
		result.offered = append(result.offered, r)
		return nil
	}
	for _, part := range network.Common([]netip.Prefix{r}, s.live()) {
		result.offered = append(result.offered, part)
		if lacking := s.tablesNewTo(part); len(lacking) > 0 {
			result.confined = append(result.confined, link.Confined{Range: part, Tables: list.Except(s.tables, lacking)})
		}
	}
	return nil
}

// tablesNewTo returns the tables in which no earlier run has let a range be routed.
func (s screener) tablesNewTo(r netip.Prefix) []network.ID {
	was := s.Record.Memory.Placement
	return list.Where(s.tables, func(table network.ID) bool {
		return was == nil || !network.Covered(r, was.RangesIn(table)) || s.hiddenFromOthers(table)
	})
}

// hiddenFromOthers reports whether neither an index nor the table shows that the link's blocks are taken, so that another may have them by now.
func (s screener) hiddenFromOthers(table network.ID) bool {
	return !s.Record.Memory.Placement.Indexed && !s.gateway.Propagates(s.attachments.current.ID, table)
}

// overlap says which other VPC has a range in one of these tables, or returns "". AWS would drop one of the two in silence.
func (s screener) overlap(r netip.Prefix, tables []network.ID) string {
	for _, other := range s.others() {
		if other.vpc.ID.Kind() != network.KindVPC || !slices.ContainsFunc(other.Blocks, r.Overlaps) {
			continue
		}
		for _, table := range tables {
			if theirs, found := list.Find(other.RangesIn(table), r.Overlaps); found {
				return fmt.Sprintf("%s of %s overlaps %s of %s, and both would be routed in %s. If the network need not route it, as with a pod range, add it to `unrouted` in the config, "+
					"or leave it out with peerage:cidrs. Otherwise renumber one, or put them in segments that share no table", r, s.VPC.Place, theirs, other.vpc, table)
			}
		}
	}
	return ""
}

// taken says whose traffic a range would take in these tables with no approval for that, or returns "".
func (s screener) taken(r netip.Prefix, tables []network.ID) (string, error) {
	if slices.Contains(s.approval.Contested, r) {
		return "", nil
	}
	was := s.Record.Memory.Placement
	addedLater := was != nil && !network.Covered(r, was.Blocks)
	n := s.without()
	for _, g := range s.gateways() {
		for _, table := range g.Tables {
			if !slices.Contains(tables, table.ID) || !slices.Contains(s.reaching, table.ID) {
				continue
			}
			if taken := guard.Taking(n.FromGatewayTable(n.Gateway(g.Place), table.ID, []netip.Prefix{r}), r, s.VPC.Place, addedLater); taken != "" {
				return taken, nil
			}
		}
	}
	return "", n.Err()
}

func (l vpcLink) networkWithoutOwn(near []link.Entry) *reach.Network {
	n := guard.NetworkWith(l.World, l.Key.Gateway, near)
	for _, g := range l.gateways() {
		n.Gateway(g.Place).RemoveLink(l.Record)
	}
	return n
}

// screenOffer screens what the VPC asks to offer, and reports what is left out. It returns an error if that is everything.
func (l vpcLink) screenOffer() (screening, error) {
	screened, err := l.screen(l.offer.ranges, l.placement)
	if err != nil {
		return screening{}, err
	}
	l.Memory.Shown.Contested = screened.contested
	if len(l.abroad) > 0 {
		l.RestOnIndexes(link.RangeIndexes(l.leadGateway(), screened.offered))
	}
	nothing := len(screened.offered) == 0
	if nothing && len(screened.whyHeld) == 0 {
		return screening{}, errors.New(link.JoinReasons(screened.overlaps...))
	}
	for _, overlap := range screened.overlaps {
		l.Problem("%s", overlap)
	}
	if len(screened.whyHeld) == 0 {
		return screened, nil
	}
	why := plan.AskApproval(l.ID, link.JoinReasons(screened.whyHeld...), nil)
	if nothing && !l.attachments.exists() {
		return screening{}, plan.FreezeAs(link.NeedsApproval, why)
	}
	l.Problem("%s", why)
	return screened, nil
}
