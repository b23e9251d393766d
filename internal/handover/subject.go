package handover

import (
	"fmt"
	"strings"

	"github.com/peerage/peerage/internal/network"
)

// Subject is what `peerage adopt` is asked about: a connection or an attachment, or else a hosted zone.
type Subject struct {
	Connection network.Ref
	Zone       network.ZoneRef
}

// ParseSubject reads the argument of `peerage adopt`. A single word that is no id is taken for a mistyped id, and not for a zone's name.
func ParseSubject(text string) (Subject, error) {
	connection, err := network.ParseRef(text, network.KindPeering, network.KindAttachment)
	if err == nil {
		return Subject{Connection: connection}, nil
	}
	zone, zoneErr := network.ParseZoneRef(text)
	switch {
	case zoneErr != nil || (zone.ID == "" && !strings.Contains(text, ".")):
		return Subject{}, err
	case zone.Account == "":
		return Subject{}, fmt.Errorf("the zone %s has no account: write ACCOUNT/ before it", network.Quote(text))
	}
	return Subject{Zone: zone}, nil
}
