package cloud

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/peerage/peerage/internal/network"
)

// Witnesses is how many accounts must fail in a row before their region counts as down.
const Witnesses = minShare

// Outages remembers, for one step, the scopes that have timed out and the regions in which every read fails.
// Nothing there is read again in that step. The zero value knows of none, and a nil one never learns of any.
type Outages struct {
	mu      sync.Mutex
	scopes  map[network.Scope]error
	regions map[network.Region]error
	// failing has the accounts that have failed in each region since its last answer.
	failing map[network.Region][]network.Account
}

// Regions returns those that are down.
func (o *Outages) Regions() []network.Region {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Sorted(maps.Keys(o.regions))
}

// AddRegions takes over what another step has found.
func (o *Outages) AddRegions(regions []network.Region) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, region := range regions {
		o.addRegion(region)
	}
}

func (o *Outages) addRegion(region network.Region) {
	if o.regions == nil {
		o.regions = map[network.Region]error{}
	}
	where := "region " + string(region)
	if region == "" {
		where = "Route 53"
	}
	why := fmt.Sprintf("cannot read %s: %d accounts in a row got no answer there, so the others were not asked. The next sweep tries again", where, Witnesses)
	o.regions[region] = &Error{Class: Uncertain, Message: why}
}

// failure returns why a scope is not to be read, or nil.
func (o *Outages) failure(scope network.Scope) error {
	if o == nil {
		return nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if err := o.scopes[scope]; err != nil {
		return err
	}
	return o.regions[scope.Region]
}

// note takes in how a read has ended.
func (o *Outages) note(scope network.Scope, err error) {
	if o == nil {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if err == nil || !ClassOf(err).Passing() {
		delete(o.failing, scope.Region)
		return
	}
	if o.failing == nil {
		o.failing = map[network.Region][]network.Account{}
		o.scopes = map[network.Scope]error{}
	}
	if timedOut(err) {
		o.scopes[scope] = err
	}
	if !slices.Contains(o.failing[scope.Region], scope.Account) {
		o.failing[scope.Region] = append(o.failing[scope.Region], scope.Account)
	}
	if len(o.failing[scope.Region]) >= Witnesses {
		o.addRegion(scope.Region)
	}
}

// timeout is an error of a deadline or of the network.
type timeout interface {
	error
	Timeout() bool
}

func timedOut(err error) bool {
	t, is := errors.AsType[timeout](err)
	return is && t.Timeout()
}
