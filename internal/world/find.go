package world

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// SearchLimit is the most scopes that are searched for a bare id.
// A larger organization relies on where the last sweep saw each VPC.
const SearchLimit = 64

// maxMatchesShown is how many VPCs an error lists when a selector matches several.
const maxMatchesShown = 20

// One returns the one VPC that a reference names, or the zero place if there is none yet.
func (w World) One(ref network.Ref, asker network.Place) (network.Place, error) {
	found, err := w.Find(ref, asker)
	if len(found) > 1 {
		shown := found[:min(len(found), maxMatchesShown)]
		return network.Place{}, fmt.Errorf("the selector %q matches %d VPCs (%s). Add a tag to it, or name one by its id", ref, len(found), list.Text(shown))
	}
	if err != nil || len(found) == 0 {
		return network.Place{}, err
	}
	return found[0], nil
}

// Find returns the VPCs that a reference names: none, one, or for a selector several.
// The asker is the VPC whose tag has the reference, or the zero place. A selector never matches the asker.
func (w World) Find(ref network.Ref, asker network.Place) ([]network.Place, error) {
	if err := w.CheckRef(ref); err != nil {
		return nil, err
	}
	if ref.Account == "" {
		return w.findBareID(ref, asker)
	}
	owner := w.Account(ref.Account)
	switch {
	case owner.Err != nil || owner.Gone != "":
		return nil, owner.Err
	case !owner.Managed:
		return []network.Place{w.FindExternal(ref, asker)}, nil
	}
	scopes := list.Where(w.ScopesOf(ref.Account), ref.Within)
	if ref.ID == "" {
		found, err := w.search(ref, scopes)
		if err != nil && len(scopes) > 1 {
			err = adviseRegion(ref, found, err)
		}
		return list.Except(found, []network.Place{asker}), err
	}
	var likely []network.Scope
	if sameRegion := (network.Scope{Account: ref.Account, Region: asker.Region}); slices.Contains(scopes, sameRegion) {
		likely = append(likely, sameRegion)
	}
	return w.searchInTurn(ref, likely, scopes)
}

// adviseRegion adds a way out to the error of a selector that has found a VPC in one region, and could not search another.
func adviseRegion(selector network.Ref, found []network.Place, err error) error {
	if len(found) == 0 {
		return err
	}
	selector.Region = found[0].Region
	return fmt.Errorf("%w. The selector has to search every region, unless you name the region: %s", err, selector)
}

// findBareID looks in the asker's own scope, then in the others, and last among the asker's peers.
func (w World) findBareID(ref network.Ref, asker network.Place) ([]network.Place, error) {
	scopes, scopesErr := w.Searchable()
	if lastSeen, _ := w.Facts.Location(ref.ID); lastSeen.Account != "" && w.Manages(lastSeen) {
		scopes = []network.Scope{lastSeen}
	}
	var likely []network.Scope
	if asker.ID != "" && w.Manages(asker.Scope) {
		likely = append(likely, asker.Scope)
	}
	found, err := w.searchInTurn(ref, likely, scopes)
	if len(found) > 0 {
		return found, nil
	}
	if peer, found := w.amongPeers(ref, asker); found {
		return []network.Place{peer}, nil
	}
	return nil, cmp.Or(err, scopesErr)
}

// Searchable returns every managed scope, or none if there are more than SearchLimit.
func (w World) Searchable() ([]network.Scope, error) {
	if len(w.Config.Accounts) > SearchLimit || w.managesMoreThan(SearchLimit) {
		return nil, nil
	}
	scopes, err := w.Scopes()
	if len(scopes) > SearchLimit {
		return nil, err
	}
	return scopes, err
}

// FindExternal takes an external VPC on trust. Its region, if not given, is that of a peering with it, or else the asker's.
func (w World) FindExternal(ref network.Ref, asker network.Place) network.Place {
	if ref.Region == "" {
		if peer, found := w.amongPeers(ref, asker); found {
			return peer
		}
	}
	region := cmp.Or(ref.Region, asker.Region, w.Config.Hub.Region)
	return network.Scope{Account: ref.Account, Region: region}.At(ref.ID)
}

// amongPeers looks for a VPC at the far end of the asker's live peerings.
func (w World) amongPeers(ref network.Ref, asker network.Place) (peer network.Place, found bool) {
	if asker.ID == "" || !w.Manages(asker.Scope) {
		return network.Place{}, false
	}
	peerings, _ := w.Facts.Peerings(asker.Scope) // only a hint; the link's own plan reports a failed read
	for _, c := range peerings {
		for _, far := range []network.Place{c.Requester.Place, c.Accepter.Place} {
			if c.State.Live() && ref.Names(far) && c.Joins(asker, far) {
				return far, true
			}
		}
	}
	return network.Place{}, false
}

// searchInTurn looks for an id in the likely scopes. It reads the rest only once it knows that the id is not there.
func (w World) searchInTurn(ref network.Ref, likely, rest []network.Scope) ([]network.Place, error) {
	found, likelyErr := w.search(ref, likely)
	if len(found) > 0 {
		return found, nil
	}
	if errors.Is(likelyErr, facts.ErrUnread) {
		return nil, likelyErr
	}
	found, err := w.search(ref, rest)
	if len(found) > 0 {
		return found, nil
	}
	return nil, cmp.Or(likelyErr, err)
}

// search returns the matches in these scopes, and the first read that failed.
func (w World) search(ref network.Ref, scopes []network.Scope) (found []network.Place, firstErr error) {
	for _, scope := range scopes {
		vpcs, err := w.Facts.VPCs(scope.At(ref.ID))
		firstErr = cmp.Or(firstErr, err)
		for _, vpc := range vpcs {
			if ref.ID != "" || ref.Selector.Matches(vpc.Tags) {
				found = append(found, vpc.Place)
			}
		}
	}
	return found, firstErr
}
