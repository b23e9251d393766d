package zone

import (
	"errors"
	"fmt"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// missing is the error for a zone that does not exist yet.
type missing struct{ error }

func isMissing(err error) bool {
	_, is := errors.AsType[missing](err)
	return is
}

// Find returns the one private zone that a reference names.
func Find(w world.World, ref network.ZoneRef) (network.Zone, error) {
	owner := w.Account(ref.Account)
	switch {
	case owner.Gone != "":
		return network.Zone{}, errors.New(owner.Gone)
	case owner.Err != nil:
		return network.Zone{}, owner.Err
	case !owner.Managed:
		return network.Zone{}, fmt.Errorf("account %s is not managed, so Peerage can neither read its zones nor authorize a VPC. "+
			"Correct the account, or add it to the config", ref.Account)
	}
	zones, err := candidates(w, ref)
	if err != nil {
		return network.Zone{}, err
	}
	return pick(ref, zones)
}

// candidates reads no listing for an id, since an account may have many pages of zones.
func candidates(w world.World, ref network.ZoneRef) ([]network.Zone, error) {
	if ref.ID == "" {
		return w.Facts.Zones(ref.Account)
	}
	detail, err := w.Facts.Zone(network.Global(ref.Account).At(ref.ID))
	if detail == nil {
		return nil, err
	}
	return []network.Zone{detail.Zone}, nil
}

// pick chooses among an account's zones. A public zone often has a private one's name, and is then no rival.
func pick(ref network.ZoneRef, zones []network.Zone) (network.Zone, error) {
	fitting := list.Where(zones, ref.Fits)
	private := list.Where(fitting, func(z network.Zone) bool { return z.Private })
	switch {
	case len(private) == 1:
		return private[0], nil
	case len(private) > 1:
		return network.Zone{}, fmt.Errorf("%d private zones have that name (%s). Name one by its id", len(private), list.Text(private))
	case len(fitting) > 0:
		return network.Zone{}, fmt.Errorf("%s is a public zone, which takes no VPC and needs none. Name a private one", fitting[0].Label())
	}
	return network.Zone{}, missing{fmt.Errorf("account %s has no such private zone yet", ref.Account)}
}
