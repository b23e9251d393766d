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

// Find returns the one private zone that a reference names. It goes by the listing for an id too, because
// a question about another account's zone may be denied, and that would look like a fault of the role.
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
	zones, err := w.Facts.Zones(ref.Account)
	if err != nil {
		return network.Zone{}, err
	}
	return pick(ref, zones)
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
