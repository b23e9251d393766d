package sandbox

import (
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
)

func (z *Zone) entry() orgfile.Zone {
	f := orgfile.ZoneOf(z.Zone)
	f.Tags = z.Tags()
	f.VPCs = each(z.VPCs(), z.org.zoneVPCText)
	f.Authorized = each(z.Authorized(), z.org.zoneVPCText)
	f.SetQuota(z.Limit)
	return f
}

func (o *Org) zoneVPCText(vpc network.ZoneVPC) string {
	v := Find[*VPC](o, vpc.ID)
	return orgfile.ZoneVPCText(vpc, v != nil && v.Exists() && !v.unseen && v.Region == vpc.Region)
}
