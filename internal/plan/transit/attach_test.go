package transit

import (
	"reflect"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

type (
	ids     = []network.ID
	options = network.AttachmentOptions
)

// Ledgers hold these digests. If one changes, every refused attachment is tried again: correct the code, never the digest.
func TestWishDigestsNeverChange(t *testing.T) {
	for _, c := range []struct {
		name, want, text string
		retries          int
	}{
		{"the default options", "49a7a8a6c4ce", wishText(ids{"subnet-0aaa1111", "subnet-0bbb2222"}, options{DNS: true, SecurityGroups: true}), 0},
		{"no subnets, after a retry", "a2d4a6e3e18a", wishText(nil, options{Appliance: true, IPv6: true}), 1},
		{"an appliance", "c717804fb421", wishText(ids{"subnet-0aaa1111"}, options{Appliance: true, DNS: true}), 0},
	} {
		b := plan.Builder{Record: &link.Record{Orders: link.Orders{Retries: c.retries}}}
		if got := b.WishDigest(c.text); got != c.want {
			t.Errorf("%s: %q gives %s, want %s", c.name, c.text, got, c.want)
		}
	}
}

func TestAModificationHasOnlyWhatDiffers(t *testing.T) {
	current := network.Attachment{ID: "tgw-attach-1", Subnets: ids{"subnet-a", "subnet-b"}, Options: options{DNS: true}}
	for _, c := range []struct {
		name               string
		subnets, add, drop ids
		options            *options
		differs            bool
	}{
		{name: "the order of subnets does not count", subnets: ids{"subnet-b", "subnet-a"}},
		{name: "with no subnets, it keeps its own"},
		{name: "a subnet is added", subnets: ids{"subnet-a", "subnet-b", "subnet-c"}, add: ids{"subnet-c"}, differs: true},
		{name: "a subnet is dropped", subnets: ids{"subnet-a"}, drop: ids{"subnet-b"}, differs: true},
		{name: "options change on their own, even to all off", options: &options{}, differs: true},
	} {
		asked := current.Options
		if c.options != nil {
			asked = *c.options
		}
		want := link.Change{Op: link.Modify, Phase: link.PhaseRequest, Target: "tgw-attach-1", Subnets: c.add, DropSubnets: c.drop, Options: c.options}
		if got, differs := modification(current, c.subnets, asked); differs != c.differs || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, %t", c.name, got, differs)
		}
	}
}
