package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// maxRepairs is how often in an hour one resource is put back.
const maxRepairs = 3

// usualChanges is how many a new link has. A change is large, and a survey makes tens of thousands.
const usualChanges = 10

// Options are what the run that asks for a plan has to say about it.
type Options struct {
	// AllowRemovals lets a removal past the brake.
	AllowRemovals bool
	// Recovering puts a claim into Plan.Keep for every resource that the link names and that exists, whoever made it.
	Recovering bool
}

// Builder collects the plan of one link.
type Builder struct {
	world.World
	Key link.Key
	ID  link.ID
	// Record is the link as the ledger has it. It is never changed.
	Record *link.Record
	Own    Ownership
	// Memory starts as the record's, and is what the plan will remember.
	Memory link.Memory

	options Options
	plan    Plan
	// wanted are the resources that were named, so that pruning leaves them alone.
	wanted map[link.Resource]bool
	// problems each make the link degraded, and busy says what AWS is still doing.
	problems, busy []string
	// cutByConfig says that the config takes reach from the link, and lostGroups is the next Memory.LostGroups.
	cutByConfig bool
	lostGroups  []network.Place
	// leaving says that the changes take the whole link down, so that its reason explains them all.
	leaving bool
	// owners caches ownerOf.
	owners map[network.Place]world.End
}

// NewBuilder starts a plan for a record.
func NewBuilder(w world.World, record *link.Record, options Options) *Builder {
	empty := Unchanged(record, Outcome{})
	return &Builder{
		World: w, Key: record.Key, ID: empty.ID, Record: record, Own: NewOwnership(record, w.Now), Memory: record.Memory,
		options: options, plan: empty, wanted: map[link.Resource]bool{}, owners: map[network.Place]world.End{},
	}
}

// Finish returns the plan.
func (b *Builder) Finish(outcome Outcome) Plan {
	p := b.plan
	p.Outcome = outcome
	p.Memory = b.Memory
	link.SortChanges(p.Changes)
	if !b.leaving {
		b.explain(p.Changes)
	}
	b.explain(p.whileHeld.changes)
	if p.Held() {
		p.Hold(p.Memory.Removal.Held)
	}
	return p
}

// Want names a resource without changing it, so that a claim on it is kept.
func (b *Builder) Want(r link.Resource) { b.wanted[r] = true }

// Wants reports whether a resource has been named.
func (b *Builder) Wants(r link.Resource) bool { return b.wanted[r] }

// WantAll names every claimed resource of these types.
func (b *Builder) WantAll(types ...link.ResourceType) {
	for r := range b.Own.claims {
		if slices.Contains(types, r.Type) {
			b.Want(r)
		}
	}
}

// Have names a resource that exists. If it is ours, or is being adopted, its claim is brought up to date.
func (b *Builder) Have(r link.Resource, target string) {
	b.Want(r)
	claim, claimed := b.Own.Claim(r)
	upToDate := claim.Stage == link.Made && claim.Target == target
	switch {
	case claimed && (!upToDate || b.Recovering()):
		claim.Stage = link.Made
		claim.Target = target
		claim.Former = ""
		b.keep(claim)
	case !claimed && b.Recovering():
		b.keep(link.Claim{Resource: r, Stage: link.Made, Target: target})
	case !claimed && b.Adopting():
		b.keep(link.Claim{Resource: r, Stage: link.Made, Target: target, Origin: link.Adopted})
	}
}

// RecoverTags claims tags that are on a connection already, in a plan that is Recovering.
func (b *Builder) RecoverTags(r link.Resource, target string, tags network.Tags) {
	if len(tags) > 0 {
		b.keep(link.Claim{Resource: r, Stage: link.Made, Target: target, Tags: tags})
	}
}

func (b *Builder) keep(c link.Claim) { b.plan.Keep = append(b.plan.Keep, c) }

// Add names a resource that is missing, and makes it unless something keeps deleting it. It reports whether it makes it.
func (b *Builder) Add(c link.Change) bool {
	b.Want(c.Resource)
	c.Repair = b.Own.IsRepair(c)
	if c.Repair && b.Own.OutOfRepairs(c.Resource) {
		b.Problem("%s in %s was undone again after %d repairs within an hour, so it is taken to be another tool's doing "+
			"(inline routes or rules in Terraform, for one). Peerage tries again when the hour is over", c.Resource, c.Of.Scope, maxRepairs)
		return false
	}
	b.Change(c)
	return true
}

// AddEssential is Add for a resource that the rest of the link rests on. If that is not made, the error says why.
func (b *Builder) AddEssential(c link.Change) error {
	if !b.Add(c) {
		return errors.New(b.Problems())
	}
	return nil
}

// Change puts a change into the plan as it is.
func (b *Builder) Change(c link.Change) {
	if b.plan.Changes == nil {
		b.plan.Changes = make([]link.Change, 0, usualChanges)
	}
	b.plan.Changes = append(b.plan.Changes, c)
}

// HasChanges reports whether the plan has a change so far.
func (b *Builder) HasChanges() bool { return len(b.plan.Changes) > 0 }

// Replan has the link planned again once the changes are made.
func (b *Builder) Replan() { b.plan.Replan = true }

// maxRestsOn keeps a commit within DynamoDB's 100 items for one transaction.
const maxRestsOn = 64

// RestOn has the plan made again if another link reserves something in one of these VPCs or gateways before it is committed.
func (b *Builder) RestOn(places []network.Place) {
	all := slices.Concat(b.plan.RestsOn, list.Except(places, b.plan.RestsOn))
	b.plan.RestsOn = all[:min(len(all), maxRestsOn)]
}

// RestOnIndexes is RestOn for indexes of ranges.
func (b *Builder) RestOnIndexes(indexes []link.Owner) { b.plan.Indexes = indexes }

// DoWithout records a failed read that only a part of the link needs. It makes the link degraded, and the rest goes on.
func (b *Builder) DoWithout(failedRead error) {
	b.Problem("%v", failedRead)
	b.plan.DoneWithout = append(b.plan.DoneWithout, failedRead)
}

// Lead has the link run before those of a network whose routes lead through it.
func (b *Builder) Lead(transitNetwork string) { b.plan.Turn.Leads = transitNetwork }

// Follow has the link run after those that Lead in a network.
func (b *Builder) Follow(transitNetwork string) { b.plan.Turn.Follows = transitNetwork }

// GiveWay has the link run after those that may take its place, or that have to move off it.
func (b *Builder) GiveWay() { b.plan.Turn.GivesWay = true }

// LoseTo says that the link is refused only because another has come first.
func (b *Builder) LoseTo(rival link.Key) { b.plan.Rival = rival.ID() }

// CutByConfig says that pruning will take reach from the link because the config has changed. That counts against the brake.
func (b *Builder) CutByConfig() { b.cutByConfig = true }

// WaitUntilActive has the workflow poll the connection before it makes the changes that rest on it. The kind must be an Activator.
func (b *Builder) WaitUntilActive() { b.plan.Activating = true }

// Problem records something that the link lacks. It makes the link degraded, and stops nothing else.
func (b *Builder) Problem(format string, args ...any) {
	b.problems = append(b.problems, fmt.Sprintf(format, args...))
}

// Problems returns the problems so far, as one reason.
func (b *Builder) Problems() string { return link.JoinReasons(b.problems...) }

// Busy records something that AWS is still doing. The link is planned again until there is no such thing.
func (b *Builder) Busy(format string, args ...any) {
	b.busy = append(b.busy, fmt.Sprintf(format, args...))
}

// Note adds a remark for people who read the plan.
func (b *Builder) Note(r link.Resource, text string) {
	b.plan.Notes = append(b.plan.Notes, Note{About: r.String(), Text: text})
}

// LeaveAlone says why a resource is not made as it was asked for.
func (b *Builder) LeaveAlone(r link.Resource, why string) {
	b.plan.Notes = append(b.plan.Notes, Note{About: r.String(), Text: why, LeftAlone: true})
}

// Adopting reports whether an operator asked to take over the connection that is in use.
func (b *Builder) Adopting() bool {
	asked := b.Record.Orders.Adopt
	return asked != "" && string(asked) == b.Memory.Connection
}

// Recovering reports whether the plan is made to find the claims of a record that was lost.
func (b *Builder) Recovering() bool { return b.options.Recovering }

// CreationTags go on everything that Peerage creates.
func (b *Builder) CreationTags() network.Tags {
	tags := network.Tags{network.LinkTag: string(b.ID)}
	maps.Copy(tags, b.Config.Tags)
	return tags
}

// OtherLinks returns the entries of the other links in a VPC or gateway.
func (b *Builder) OtherLinks(in network.Place) []link.Entry {
	return list.Where(b.EntriesOf(link.OwnerAt(in)), func(e link.Entry) bool { return !e.Key.Same(b.Key) })
}

// WishDigest stands for the given reasons to ask for something, and for an operator's orders to try again.
// Ledgers keep such digests, so the parts must be spelled the same in every release.
func (b *Builder) WishDigest(parts ...string) string {
	return link.Digest(append(parts, strconv.Itoa(b.Record.Orders.Retries))...)
}
