package transit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// subnetChoice is the subnets that an attachment is to have, and what they mean for IPv6.
// AWS gives an attachment IPv6 only if each of its subnets has an IPv6 block.
type subnetChoice struct {
	// picked is empty if the attachment is to keep what it has.
	picked []network.ID
	// ipv4Only are the attachment's subnets that stand in the way of the IPv6 that is asked for.
	ipv4Only []network.ID
	// leftOut are tagged subnets that would cost the attachment the IPv6 that it has.
	leftOut []network.Subnet
	// ipv6Only are tagged subnets that no attachment can use.
	ipv6Only []network.Subnet
	// crowded are the zones with more tagged subnets than one.
	crowded []string
}

// chooseSubnets picks one subnet tagged peerage:attach in each zone. `subnets` are all of the VPC's, in the order of their ids.
func chooseSubnets(subnets []network.Subnet, current network.Attachment, wantsIPv6 bool) subnetChoice {
	var choice subnetChoice
	keepsIPv6 := wantsIPv6 && current.Options.IPv6
	inUse := func(s network.Subnet) bool { return slices.Contains(current.Subnets, s.ID) }
	byZone := map[string][]network.Subnet{}
	for _, subnet := range subnets {
		switch {
		case !intent.ParseSubnet(subnet.Tags).Attach:
		case len(network.IPv4Only(subnet.Blocks)) == 0:
			choice.ipv6Only = append(choice.ipv6Only, subnet)
		default:
			byZone[subnet.Zone] = append(byZone[subnet.Zone], subnet)
		}
	}
	for _, zone := range slices.Sorted(maps.Keys(byZone)) {
		if len(byZone[zone]) > 1 {
			choice.crowded = append(choice.crowded, zone)
		}
		best := bestOf(byZone[zone], inUse, wantsIPv6)
		if !keepsIPv6 || network.HasIPv6(best.Blocks) || inUse(best) {
			choice.picked = append(choice.picked, best.ID)
			continue
		}
		choice.leftOut = append(choice.leftOut, best)
		// The zone keeps the subnet that this one was to replace, or its hosts would lose the gateway.
		if old, found := list.Find(subnets, func(s network.Subnet) bool { return s.Zone == zone && inUse(s) }); found {
			choice.picked = append(choice.picked, old.ID)
		}
	}
	slices.Sort(choice.picked)
	if wantsIPv6 && !keepsIPv6 {
		choice.ipv4Only = withoutIPv6(subnets, choice.subnetsOf(current))
	}
	return choice
}

// bestOf picks among a zone's tagged subnets: one that can carry IPv6 if that is asked for, then the one in use, then the first.
func bestOf(tagged []network.Subnet, inUse func(network.Subnet) bool, wantsIPv6 bool) network.Subnet {
	dualStack := list.Where(tagged, func(s network.Subnet) bool { return network.HasIPv6(s.Blocks) })
	if wantsIPv6 && len(dualStack) > 0 {
		tagged = dualStack
	}
	if subnet, found := list.Find(tagged, inUse); found {
		return subnet
	}
	return tagged[0]
}

// subnetsOf returns the subnets that an attachment has once it follows the choice.
func (c subnetChoice) subnetsOf(current network.Attachment) []network.ID {
	if len(c.picked) == 0 {
		return current.Subnets
	}
	return c.picked
}

// withoutIPv6 returns those of the ids whose subnets have no IPv6 block.
func withoutIPv6(subnets []network.Subnet, ids []network.ID) []network.ID {
	var lacking []network.ID
	for _, subnet := range subnets {
		if slices.Contains(ids, subnet.ID) && !network.HasIPv6(subnet.Blocks) {
			lacking = append(lacking, subnet.ID)
		}
	}
	return lacking
}

// readSubnets chooses the attachment's subnets. It changes nothing.
func (l vpcLink) readSubnets() (subnetChoice, error) {
	subnets, err := l.Facts.Subnets(l.VPC.Place)
	if err != nil {
		return subnetChoice{}, err
	}
	for _, subnet := range subnets {
		for _, problem := range intent.ParseSubnet(subnet.Tags).Problems {
			if problem.Name != intent.NameShare {
				return subnetChoice{}, world.BadTag(l.VPC.At(subnet.ID), problem)
			}
		}
	}
	current := l.attachments.current
	wantsIPv6 := l.Segment.Options.IPv6 && network.HasIPv6(l.VPC.Blocks())
	choice := chooseSubnets(subnets, current, wantsIPv6)
	if l.attachments.exists() && !l.mayModify() { // it stays in its subnets, whichever are tagged
		choice.leftOut = nil
		choice.ipv4Only = nil
		if wantsIPv6 && !current.Options.IPv6 {
			choice.ipv4Only = withoutIPv6(subnets, current.Subnets)
		}
	}
	return choice, nil
}

// reportSubnets says which tagged subnets are not used, and which keep IPv6 off.
func (l vpcLink) reportSubnets() {
	for _, subnet := range l.subnets.ipv6Only {
		l.Problem("%s is IPv6-only, and cannot hold an attachment. Put peerage:attach on another subnet in %s", l.VPC.At(subnet.ID), subnet.Zone)
	}
	for _, zone := range l.subnets.crowded {
		l.Note(l.attachments.resource, fmt.Sprintf("uses one subnet in %s, and several are tagged", zone))
	}
	for _, subnet := range l.subnets.leftOut {
		l.Problem("%s has no IPv6 block, so it is left out of %s, which carries IPv6. Give it an IPv6 block, or move peerage:attach to a subnet in %s that has one",
			l.VPC.At(subnet.ID), l.attachments.target(), subnet.Zone)
	}
	if len(l.subnets.ipv4Only) == 0 {
		return
	}
	fix := "Give each an IPv6 block, or move peerage:attach to subnets that have one"
	if l.attachments.exists() && !l.mayModify() {
		fix = fmt.Sprintf("Give each an IPv6 block, and then turn on IPv6 support on %s, which Peerage did not make", l.attachments.target())
	}
	l.Problem("the attachment of %s carries no IPv6, because these subnets of it have no IPv6 block: %s. %s", l.VPC.Place, list.Text(l.subnets.ipv4Only), fix)
}

func (l vpcLink) noSubnetTagged() string {
	return fmt.Sprintf("no subnet of %s is tagged peerage:attach=true", l.VPC.Place)
}

// outcomeOfSubnets returns how a built link stands with its tagged subnets. An attachment that Peerage made from tags waits for new ones.
func (l vpcLink) outcomeOfSubnets() plan.Outcome {
	current := l.attachments.current
	madeFromTags := l.attachments.owned() && l.Own.Created(l.attachments.resource)
	noneTagged := len(l.subnets.picked) == 0 && len(l.subnets.leftOut) == 0
	if noneTagged && madeFromTags && current.State == network.AttachmentAvailable {
		return plan.Outcome{State: link.Waiting, Reason: fmt.Sprintf("%s, so %s keeps the subnets that it has", l.noSubnetTagged(), current.ID)}
	}
	return plan.Outcome{}
}
