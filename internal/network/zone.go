package network

import (
	"slices"
	"strings"
)

// UsualZoneQuota is how many VPCs Route 53 allows a zone, unless AWS has raised that.
const UsualZoneQuota = 300

// Zone is a Route 53 hosted zone, as a listing shows it. Its place has no region.
type Zone struct {
	Place
	// Name is in lower case, and has no final dot.
	Name    string `json:"name"`
	Private bool   `json:"private,omitempty"`
	// Service, if set, is the AWS service that owns the zone in the place of an account.
	Service string `json:"service,omitempty"`
}

// ZoneDetail is a zone as its owner sees it.
type ZoneDetail struct {
	Zone
	// VPCs are those that the zone answers. One that was deleted stays among them.
	VPCs []ZoneVPC
}

// ZoneVPC is a VPC as Route 53 names it, which is without its account.
type ZoneVPC struct {
	Region Region
	ID     ID
}

// InZone returns a VPC as Route 53 names it.
func InZone(vpc Place) ZoneVPC { return ZoneVPC{Region: vpc.Region, ID: vpc.ID} }

// Has reports whether a VPC is associated with the zone.
func (z ZoneDetail) Has(vpc Place) bool { return slices.Contains(z.VPCs, InZone(vpc)) }

// IsBelow reports whether the zone's name is a subdomain of another's.
func (z Zone) IsBelow(parent Zone) bool {
	return z.Name != parent.Name && (parent.Name == "" || strings.HasSuffix(z.Name, "."+parent.Name))
}

// Label returns "db.internal (222222222222/Z0ABC)", or the place alone if the name is not known.
func (z Zone) Label() string {
	if z.Name == "" {
		return z.String()
	}
	return AsWord(z.Name) + " (" + z.String() + ")"
}

// ZoneName returns a domain name in the form that names are compared in.
func ZoneName(text string) string { return strings.TrimSuffix(Fold(text), ".") }

// ZoneRef is a reference to a hosted zone. It has an ID or a Name.
type ZoneRef struct {
	Account Account
	ID      ID     `json:",omitempty"`
	Name    string `json:",omitempty"`
}

// Fits reports whether the reference has a zone's account, and its id or name. Other zones may have that name too.
func (r ZoneRef) Fits(z Zone) bool {
	if r.ID != "" {
		return r.Account == z.Account && r.ID == z.ID
	}
	return r.Account == z.Account && r.Name == z.Name
}

func (r ZoneRef) String() string {
	text := string(r.ID) + r.Name
	if looksLikeZoneID(r.Name) {
		text += "."
	}
	if r.Account != "" {
		text = string(r.Account) + "/" + text
	}
	return text
}
