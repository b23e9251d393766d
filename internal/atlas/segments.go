package atlas

import (
	"cmp"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/network"
)

// Segment is the VPCs whose attachments share a gateway table, or its like in another region.
type Segment struct {
	Name string `json:"name"`
	// Configured says that the config has the segment, and Forwards that it holds firewalls or egress VPCs.
	Configured bool `json:"configured,omitempty"`
	Forwards   bool `json:"forwards,omitempty"`
	// Tables are those that its attachments are associated with.
	Tables []network.ID `json:"tables"`
}

// addSegments puts each attached VPC, and its attachment, in its segment. It returns the segments, with those that forward last.
func (s *surveyor) addSegments(members map[network.Place]audit.Segment) []Segment {
	byName := map[string]Segment{}
	for vpc, in := range members {
		s.node(vpc).Segment = in.Name
		segment := byName[in.Name]
		segment.Name = in.Name
		segment.Configured = segment.Configured || in.Configured
		segment.Forwards = segment.Forwards || in.Forwards
		if in.Table.ID != "" && !slices.Contains(segment.Tables, in.Table.ID) {
			segment.Tables = append(segment.Tables, in.Table.ID)
			slices.Sort(segment.Tables)
		}
		byName[in.Name] = segment
	}
	for _, e := range s.drawn {
		if in, attached := members[s.nodes[e.From].place()]; attached && string(in.Gateway.ID) == e.To {
			e.Segment = in.Name
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Segment) int {
		return cmp.Or(falseFirst(a.Forwards, b.Forwards), cmp.Compare(a.Name, b.Name))
	})
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func (n Node) place() network.Place {
	return network.Scope{Account: n.Account, Region: n.Region}.At(network.ID(n.ID))
}
