package link

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/network"
)

var gateway = db.At("tgw-0ccc3333")

// The ledger does not store a key's Form, so reading has to work it out.
func TestEveryFormSurvivesTheLedger(t *testing.T) {
	for name, tc := range map[string]struct {
		key  Key
		form Form
	}{
		"peering":           {Pair(web, db), FormJoin},
		"attachment":        {Attach(web, gateway), FormJoin},
		"share":             {SubnetShare(web, "subnet-0ddd4444", network.Principal{Account: db.Account}), FormJoin},
		"static routes":     {StaticRoutes(gateway), FormStaticRoutes},
		"bad tag":           {BadTag(web, web.ID, intent.Source{Key: "peerage:transit", Name: intent.NameTransit}), FormBadTag},
		"unmet tag":         {UnmetTag(Transit, web, "network core"), FormUnmetTag},
		"unmet declaration": {UnmetDeclaration(Transit, "network core"), FormUnmetDeclaration},
	} {
		data, err := json.Marshal(tc.key)
		if err != nil {
			t.Fatal(err)
		}
		var back Key
		if err := json.Unmarshal(data, &back); err != nil {
			t.Fatal(err)
		}
		if back.Form != tc.form || !reflect.DeepEqual(back, tc.key) || !back.Valid() {
			t.Errorf("%s: %s is read as %#v", name, data, back)
		}
	}
}

func TestAKeyThatIsNotValidCanStillBeShown(t *testing.T) {
	one := []network.Place{web}
	for name, tc := range map[string]struct {
		key   Key
		shows string
	}{
		"no kind":                    {Key{}, "unknown link"},
		"a newer release's kind":     {Key{Kind: "vpn", Ends: one}, web.String()},
		"peering with one end":       {Key{Kind: Peering, Ends: one}, web.String()},
		"peering out of order":       {Key{Kind: Peering, Ends: []network.Place{db, web}}, db.String()},
		"peering with itself":        {Pair(web, web), web.String()},
		"attachment with no VPC":     {Key{Kind: Transit, Gateway: gateway}, "unknown link"},
		"attachment with no gateway": {Key{Kind: Transit, Ends: one}, web.String()},
		"share with nobody":          {Key{Kind: Share, Ends: one, Subnet: "subnet-0ddd4444"}, web.String()},
		"routes of no gateway":       {StaticRoutes(network.Place{}), "static routes"},
		"tag on no VPC":              {Key{Kind: Peering, Form: FormUnmetTag, Notice: "peer db"}, "peer db"},
	} {
		_, hasFar := tc.key.Far()
		if tc.key.Valid() || hasFar || !strings.Contains(tc.key.String(), tc.shows) {
			t.Errorf("%s: valid %t, far end %t, shown as %q", name, tc.key.Valid(), hasFar, tc.key)
		}
	}
}

func TestARecordWithAnythingUnknownIsUnsupported(t *testing.T) {
	owning := func(t ResourceType) Record {
		return Record{Key: Pair(web, db), Claims: Claims{{Resource: Resource{Type: Route}}, {Resource: Resource{Type: t}}}}
	}
	if known := owning(Rule); known.Unsupported() != nil {
		t.Errorf("a peering may own routes and rules: %v", known.Unsupported())
	}
	for name, tc := range map[string]struct {
		record Record
		names  string
	}{
		"an unknown kind":        {Record{Key: Key{Kind: "vpn"}}, `"vpn"`},
		"a key that lacks ends":  {Record{Key: Key{Kind: Peering}}, `"peering"`},
		"an unknown type":        {owning("tunnel"), `"tunnel"`},
		"a type of another kind": {owning(Attachment), `"attachment"`},
	} {
		err := tc.record.Unsupported()
		if err == nil || !strings.Contains(err.Error(), tc.names) || !strings.Contains(err.Error(), "Upgrade Peerage") {
			t.Errorf("%s: got %v, want advice to upgrade that names %s", name, err, tc.names)
		}
	}
}
