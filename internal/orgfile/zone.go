package orgfile

import (
	"cmp"

	"github.com/peerage/peerage/internal/network"
)

// Zone is a hosted zone. It belongs to an Account or to a Service. Its VPCs are named by ZoneVPCText.
type Zone struct {
	Name       string          `key:"name"`
	ID         network.ID      `key:"id"`
	Account    network.Account `key:"account"`
	Service    string          `key:"service"`
	Public     bool            `key:"public"`
	Tags       network.Tags    `key:"tags"`
	VPCs       []string        `key:"vpcs"`
	Authorized []string        `key:"authorized"`
	Quota      int64           `key:"quota"`
}

// ZoneOf returns a zone as a listing shows it. The root zone's name is a dot.
func ZoneOf(z network.Zone) Zone {
	return Zone{Name: cmp.Or(z.Name, "."), ID: z.ID, Account: z.Account, Service: z.Service, Public: !z.Private}
}

// SetQuota leaves out the usual quota.
func (z *Zone) SetQuota(vpcs int) {
	if vpcs != network.UsualZoneQuota {
		z.Quota = int64(vpcs)
	}
}

// ZoneVPCText returns the id of a VPC that the file has, and REGION/ID for any other, since Route 53 does not say whose it is.
func ZoneVPCText(vpc network.ZoneVPC, inFile bool) string {
	if inFile {
		return string(vpc.ID)
	}
	return string(vpc.Region) + "/" + string(vpc.ID)
}
