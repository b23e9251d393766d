package sandbox

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ram"
	"github.com/aws/aws-sdk-go-v2/service/ram/types"

	"github.com/peerage/peerage/internal/network"
)

// Share is a simulated RAM resource share.
type Share struct {
	network.Scope
	ARN, Name string
	MadeBy    Maker

	org                   *Org
	external              bool
	tags                  []types.Tag
	status                history[types.ResourceShareStatus] // empty before it was made
	resources, principals []*member
}

// member is a resource or a principal of a share.
type member struct {
	share   *Share
	entity  string // as RAM names it
	key     string // its last part: a resource's, an account's or a unit's id
	message string
	invited bool
	madeBy  Maker           // who added it last
	status  history[string] // empty before it was added
	turn    int             // counts requests, so that a later one overtakes a delayed one
}

type invitation struct {
	arn       string
	principal *member
	status    history[types.ResourceShareInvitationStatus]
}

type principalKey struct {
	region    network.Region
	principal string
}

type sharing struct {
	all         []*Share
	byARN       map[string]*Share
	byName      map[shareName][]*Share
	byPrincipal map[principalKey][]*member
	byResource  map[network.ID][]*member
	tokens      map[tokenKey]tokenUse
}

type shareName struct {
	network.Scope
	name string
}

func newSharing() sharing {
	return sharing{
		byARN: map[string]*Share{}, byName: map[shareName][]*Share{}, byPrincipal: map[principalKey][]*member{},
		byResource: map[network.ID][]*member{}, tokens: map[tokenKey]tokenUse{},
	}
}

const invitationLife = 12 * time.Hour

func (o *Org) listShare(s *Share) {
	name := shareName{s.Scope, s.Name}
	o.sharing.all = append(o.sharing.all, s)
	o.sharing.byARN[s.ARN] = s
	o.sharing.byName[name] = append(o.sharing.byName[name], s)
	o.scope(s.Scope).shares = append(o.scope(s.Scope).shares, s)
}

func (s *Share) String() string { return s.ARN }

func (o *Org) newARN(s network.Scope, kind string) string {
	o.serial++
	return fmt.Sprintf("arn:%s:ram:%s:%s:%s/%s", s.Region.Partition(), s.Region, s.Account, kind, uuid((o.serial+o.Seed<<16)%(1<<48)))
}

func uuid(n uint64) string { return fmt.Sprintf("%08x-0000-4000-8000-%012x", uint32(scramble(n)), n) }

func lastPart(entity string) string { return entity[strings.LastIndexByte(entity, '/')+1:] }

func (m *member) String() string { return m.key }

func (m *member) live() bool {
	return m.status.now == network.Associating || m.status.now == network.Associated
}

func (m *member) set(status, message string) {
	m.turn++
	m.message = message
	m.status.set(m.share.org, status)
}

// move gives the member one status now, and another after a delay.
func (m *member) move(c *Call, during, then, message string) {
	m.set(during, "")
	turn := m.turn
	c.after(c.org.ShareTime, func() {
		if m.turn == turn {
			m.set(then, message)
		}
	})
}

func findMember(members []*member, entity string) *member {
	if i := slices.IndexFunc(members, func(m *member) bool { return m.entity == entity }); i >= 0 {
		return members[i]
	}
	return nil
}

// sharedWith yields the resources that shares give to an account, some perhaps twice.
func (o *Org) sharedWith(s network.Scope, c *Call) iter.Seq[network.ID] {
	return func(yield func(network.ID) bool) {
		a := o.accounts[s.Account]
		if len(o.sharing.all) == 0 || a == nil {
			return
		}
		for _, name := range append(a.Units(), network.Unit(a.ID)) {
			for _, p := range o.sharing.byPrincipal[principalKey{s.Region, string(name)}] {
				if p.status.at(c) != network.Associated || !p.invited && a.parent == nil {
					continue
				}
				for _, r := range p.share.resources {
					if r.status.at(c) == network.Associated && !yield(network.ID(r.key)) {
						return
					}
				}
			}
		}
	}
}

func (o *Org) isShared(id network.ID, with network.Scope, c *Call) bool {
	for shared := range o.sharedWith(with, c) {
		if shared == id {
			return true
		}
	}
	return false
}

// SharedWith reports whether another account can use this subnet or gateway, through any principal.
func (r *Resource) SharedWith(account network.Account) bool {
	return account != r.Account && r.org.isShared(r.ID, network.Scope{Account: account, Region: r.Region}, nil)
}

// Principals returns the sorted ids of the accounts and units that this subnet or gateway is shared with.
func (r *Resource) Principals() (ids []string) {
	for _, m := range r.org.sharing.byResource[r.ID] {
		if m.status.now == network.Associated {
			ids = append(ids, m.share.Principals()...)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Share shares a subnet or gateway by hand, with accounts, OUs or the organization, each given by id.
func (r *Resource) Share(principals ...string) (*Share, error) {
	out, err := r.org.OwnerRAM(r.Scope).CreateResourceShare(context.Background(), &ram.CreateResourceShareInput{
		Name: new("by-hand"), ResourceArns: []string{r.ARN()}, Principals: each(principals, r.org.principalName),
	})
	if err != nil {
		return nil, err
	}
	return r.org.sharing.byARN[*out.ResourceShare.ResourceShareArn], nil
}

// principalName returns an account, an OU or the organization as RAM names it.
func (o *Org) principalName(id string) string {
	return pick(strings.HasPrefix(id, "o"), o.UnitARN(network.Unit(id)), id)
}

// Shares returns every share that has not been deleted, oldest first.
func (o *Org) Shares() []*Share {
	return without(o.sharing.all, func(s *Share) bool { return s.status.now != types.ResourceShareStatusActive })
}

// Resources returns the sorted ids of the share's associated resources.
func (s *Share) Resources() []string { return associatedKeys(s.resources) }

// Principals returns the sorted ids of the share's associated principals.
func (s *Share) Principals() []string { return associatedKeys(s.principals) }

func associatedKeys(members []*member) (keys []string) {
	for _, m := range members {
		if m.status.now == network.Associated {
			keys = append(keys, m.key)
		}
	}
	slices.Sort(keys)
	return keys
}

// AdmitsOutsiders reports whether the share allows principals outside the organization.
func (s *Share) AdmitsOutsiders() bool { return s.external }

// AdmitOutsiders lets the share have principals outside the organization, as its owner can by hand.
func (s *Share) AdmitOutsiders() { s.external = true }

// AddPrincipal adds an account, an OU or the organization to the share by hand, given by id.
func (s *Share) AddPrincipal(id string) error {
	_, err := s.org.OwnerRAM(s.Scope).AssociateResourceShare(context.Background(), &ram.AssociateResourceShareInput{
		ResourceShareArn: &s.ARN, Principals: []string{s.org.principalName(id)},
	})
	return err
}

// AddResource adds a subnet or gateway to the share by hand, given by ARN.
func (s *Share) AddResource(arn string) error {
	_, err := s.org.OwnerRAM(s.Scope).AssociateResourceShare(context.Background(), &ram.AssociateResourceShareInput{
		ResourceShareArn: &s.ARN, ResourceArns: []string{arn},
	})
	return err
}

// Delete deletes the share by hand.
func (s *Share) Delete() error {
	_, err := s.org.OwnerRAM(s.Scope).DeleteResourceShare(context.Background(), &ram.DeleteResourceShareInput{ResourceShareArn: &s.ARN})
	return err
}

func (i *invitation) expire() {
	o := i.principal.share.org
	if i.status.now != types.ResourceShareInvitationStatusPending {
		return
	}
	i.status.set(o, types.ResourceShareInvitationStatusExpired)
	if i.principal.status.now == network.Associating && !o.Quirks.ExpiredInvitationLingers {
		i.principal.set(network.Disassociated, "")
	}
}
