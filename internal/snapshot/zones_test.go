package snapshot

import (
	"errors"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
)

var (
	ownZones = network.Global(east.Account)
	asker    = east.At("vpc-0a000001")
)

func private(at network.Place, name string) network.Zone {
	return network.Zone{Place: at, Name: name, Private: true}
}

func asking(zones string) *facts.Answer {
	return &facts.Answer{VPCs: []network.VPC{{Place: asker, Blocks: ranges("10.1.0.0/16"), Tags: network.Tags{"peerage:zones": zones}}}}
}

func TestZonesSurviveWhateverRoute53Shows(t *testing.T) {
	db := private(ownZones.At("Z0DB"), "db.internal")
	efs := private(network.Place{ID: "Z0EFS"}, `\052.db.internal`)
	efs.Service = "efs.amazonaws.com"
	root := private(network.Global(vendor.Account).At("ZROOT"), "")
	unread := private(ownZones.At("Z0UNREAD"), "unread.internal")
	public := network.Zone{Place: ownZones.At("Z0WWW"), Name: "www.example"}
	shown{
		{Topic: facts.VPCs, Scope: east}:      asking("db.internal unread.internal www.example Z0GONE"),
		{Topic: facts.Zones, Scope: ownZones}: {Zones: []network.Zone{db, unread, public}},
		{Topic: facts.Zone, Scope: ownZones, ID: db.ID}: {Zone: &network.ZoneDetail{
			Zone: db, VPCs: []network.ZoneVPC{{Region: "ap-south-2", ID: "vpc-0dead000"}, network.InZone(asker)},
		}},
		{Topic: facts.ZoneTags, Scope: ownZones, ID: db.ID}:           {Tags: network.Tags{"peerage:allow": "~", "peerge:enabled": "no"}},
		{Topic: facts.ZoneAuthorizations, Scope: ownZones, ID: db.ID}: {Authorized: []network.ZoneVPC{{Region: "eu-west-1", ID: asker.ID}}},
		{Topic: facts.Zone, Scope: ownZones, ID: unread.ID}:           {Err: errors.New("it is denied")},
		{Topic: facts.Zone, Scope: ownZones, ID: public.ID}:           {Zone: &network.ZoneDetail{Zone: public}},
		{Topic: facts.Zone, Scope: ownZones, ID: "Z0GONE"}:            {},
		{Topic: facts.VPCZones, Scope: east, ID: asker.ID}:            {Zones: []network.Zone{db, efs, root}},
	}.expectSameAnswers(t)
}

func TestAZoneThatItsOwnerHasDeletedIsLeftOutThoughOtherListingsLag(t *testing.T) {
	deleted, live := private(ownZones.At("Z0DELETED"), "db.internal"), private(ownZones.At("Z0LIVE"), "internal")
	text := shown{
		{Topic: facts.VPCs, Scope: east}:                   asking("db.internal internal"),
		{Topic: facts.Zones, Scope: ownZones}:              {Zones: []network.Zone{deleted, live}},
		{Topic: facts.Zone, Scope: ownZones, ID: live.ID}:  {Zone: &network.ZoneDetail{Zone: live}},
		{Topic: facts.VPCZones, Scope: east, ID: asker.ID}: {Zones: []network.Zone{deleted}},
	}.text()
	if strings.Contains(text, string(deleted.ID)) || !strings.Contains(text, string(live.ID)) {
		t.Errorf("only %s should be in:\n%s", live.ID, text)
	}
}

func TestRoute53StillAnswersOnTheCopyIfOnlyTheRegionsWereDown(t *testing.T) {
	down := errors.New("the region is down")
	regional := &Reading{Scope: east, Failures: []Failure{{Topic: facts.VPCs, Err: down}, {Topic: facts.Shares, Err: down}}}
	for name, test := range map[string]struct {
		zones   ZoneReading
		entries int
	}{
		"it failed alike":     {ZoneReading{Failures: []Failure{{Topic: facts.Zones, Err: down}}}, 1},
		"it answered":         {ZoneReading{answered: true}, 2},
		"it failed otherwise": {ZoneReading{Failures: []Failure{{Topic: facts.Zones, Err: errors.New("it is denied")}}}, 3},
	} {
		test.zones.Account = east.Account
		c := copier{Source: Source{Readings: []*Reading{regional}, Zones: []*ZoneReading{&test.zones}}}
		if got := c.unreadable(); len(got) != test.entries {
			t.Errorf("%s: got %v, want %d entries", name, got, test.entries)
		}
	}
}
