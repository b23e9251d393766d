package network

import (
	"strings"
	"testing"
)

func TestZoneReferencesAsPeopleTypeThem(t *testing.T) {
	byName, byID := ZoneRef{Account: "222222222222", Name: "db.internal"}, ZoneRef{Account: "222222222222", ID: "Z0ABC"}
	for text, want := range map[string]ZoneRef{
		"222222222222/db.internal":                        byName,
		" 2222–2222–2222 / DB.Internal.\u200b":            byName,
		"222222222222/Z0ABC":                              byID,
		"222222222222/z0abc":                              byID,
		"222222222222/hostedzone/Z0ABC":                   byID,
		"222222222222//hostedzone/Z0ABC":                  byID,
		"222222222222/arn:aws:route53:::hostedzone/Z0ABC": byID,
		"arn:aws-us-gov:route53:::hostedzone/Z0ABC":       {ID: "Z0ABC"},
		"/hostedzone/Z0ABC":                               {ID: "Z0ABC"},
		"ZKMWFTLJXQSXU":                                   {ID: "ZKMWFTLJXQSXU"},
		"zone1":                                           {Name: "zone1"},
		"z1.":                                             {Name: "z1"},
		"_tcp.10.in-addr.arpa":                            {Name: "_tcp.10.in-addr.arpa"},
		"222222222222.dkr.ecr.us-east-1.amazonaws.com":    {Name: "222222222222.dkr.ecr.us-east-1.amazonaws.com"},
	} {
		got, err := ParseZoneRef(text)
		if got != want || err != nil {
			t.Errorf("%q: got %+v and %v, want %+v", text, got, err, want)
		}
		if again, _ := ParseZoneRef(got.String()); again != got {
			t.Errorf("%q is printed as %s, which reads as %+v", text, got, again)
		}
	}
}

func TestAMalformedZoneReferenceShowsTheFormsThatWork(t *testing.T) {
	for text, cause := range map[string]string{
		"/":                                  "empty",
		"222222222222":                       "needs a slash",
		"222222222222/":                      "needs a slash",
		"22222222222/db.internal":            "12 digits",
		"db.internal/222222222222":           "12 digits",
		"222222222222/us-east-1/db.internal": "no region",
		"222222222222/vpc-0abc1234":          "something else",
		"ou-ab12-11111111":                   "something else",
		"222222222222:db.internal":           "only letters",
		"Name=db.internal":                   "only letters",
		"*.internal":                         "only letters",
		"db..internal":                       "only letters",
		".":                                  "only letters",
		`"db.internal"`:                      "only letters",
		"db\x1b[2J.internal":                 "only letters",
		strings.Repeat("a.", 127) + "a":      "253 characters",
	} {
		_, err := ParseZoneRef(text)
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), zoneForms) || strings.ContainsFunc(err.Error(), Garbled) {
			t.Errorf("%q: got %v, want it to say %q", text, err, cause)
		}
	}
}

func TestOneZoneIsBelowAnother(t *testing.T) {
	for _, c := range []struct {
		child, parent string
		want          bool
	}{
		{"db.internal", "internal", true},
		{"eu.db.internal", "internal", true},
		{"internal", "", true},
		{"mydb.internal", "db.internal", false},
		{"internal", "internal", false},
		{"internal", "db.internal", false},
	} {
		if got := (Zone{Name: c.child}).IsBelow(Zone{Name: c.parent}); got != c.want {
			t.Errorf("%q below %q: %t", c.child, c.parent, got)
		}
	}
}
