package plan

import (
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// Kind is one kind of link. Package planner has the table of them.
type Kind interface {
	// AskedBy returns the links that a managed VPC asks for, or is asked for.
	// An error says that a read failed, so that some may be missing.
	AskedBy(w world.World, vpc world.End) ([]Found, error)
	// Declared returns the links that the config and manual starts ask for.
	// Given a VPC, it may leave out those that an event in that VPC cannot change.
	Declared(w world.World, only *network.VPC) []Found
	// TouchedBy returns what an event about a resource concerns, if the resource is of this kind's own.
	TouchedBy(w world.World, resource network.Place) Touched
	// Plan plans the builder's link. It reads what it needs, and hands a Verdict and a Link to Builder.CarryOut.
	Plan(b *Builder) Outcome
}

// Link is one link, as its kind has read it.
type Link interface {
	// Build names each resource that should exist. It returns the zero Outcome if the link
	// is connected once they do. An error freezes the link: as blocked, or as FreezeAs says.
	Build() (Outcome, error)
	// Restrict takes away what is cleanly known to be withdrawn, and does nothing else. It is called instead of Build,
	// or after a Build that failed, whenever a link that owns something is left as it is (see restrict.go).
	Restrict()
	// Retirers has an entry for each type of resource that the link may own.
	Retirers() Retirers
}

// Retirers say how to let go of a claim that is no longer wanted. Each removes the resource if it
// is still as Peerage left it, and otherwise drops the claim. An error keeps the claim for a later run.
type Retirers map[link.ResourceType]func(link.Claim) error

// Activator is a Kind whose connection is polled until it is active, after it has been accepted.
type Activator interface {
	Activation(w world.World, record *link.Record) (Activation, error)
}

// Activation is how far an accepted connection has come.
type Activation struct {
	Active, Ended bool
	// State is AWS's word for it.
	State string
}

// Interdependent is a Kind in which a change to one link can give another link work.
type Interdependent interface {
	// Dependants returns the links to run after the `running` ones. `planned` are all the links that were looked at.
	Dependants(w world.World, running, planned []Plan) []link.Key
	// Followers returns the links that make routes through those of the `running` ones that lead (see Turn).
	Followers(w world.World, running []Plan) []link.Key
}

// Discreet is a Kind that says itself what its links and notices may show in their VPCs' status tags.
type Discreet interface {
	Views(w world.World, p Plan) link.Views
}

// Untagged is a Kind whose connection cannot have the link's tag. A recovery cannot claim such a connection, and lists it.
type Untagged interface {
	// Exists returns a link's connection as `peerage adopt` takes it, if there is one.
	Exists(w world.World, key link.Key) (connection network.Place, exists bool)
}

// Found is a link that something asks for. A notice comes with its Outcome.
type Found struct {
	Key link.Key
	Outcome
}

// Notice returns the notice with this key, state and reason.
func Notice(key link.Key, state link.State, reason string) Found {
	return Found{Key: key, Outcome: Outcome{State: state, Reason: reason}}
}

// KeysOf returns the keys of what was found.
func KeysOf(found []Found) []link.Key {
	keys := make([]link.Key, len(found))
	for i, f := range found {
		keys[i] = f.Key
	}
	return keys
}

// Touched is what an event concerns.
type Touched struct {
	// VPCs are those whose links are all to be planned, and Links are further links to plan.
	VPCs  []network.Place
	Links []link.Key
	// Found says that the resource exists.
	Found bool
}

// Add takes in what another resource of the event concerns.
func (t *Touched) Add(more Touched) {
	t.VPCs = append(t.VPCs, more.VPCs...)
	t.Links = append(t.Links, more.Links...)
	t.Found = t.Found || more.Found
}
