package evidence

import "github.com/peerage/peerage/internal/network"

// Zones is the area of the reads of Route 53. It belongs to an account and to no region, so it is not among Areas.
const Zones Area = "zone"

// ZoneUse is what tags, the config and links name in one account for hosted zones.
type ZoneUse struct {
	// Zones are the account's own. Those of blocked links come first, because only a few are tried.
	Zones []network.ZoneRef
	// VPCs are those of the account that have a zone, or are to get one. A link's VPC that is gone is not among them.
	VPCs []network.Place
}
