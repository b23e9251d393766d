package sandbox

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/ram/types"

	"github.com/peerage/peerage/internal/network"
)

func (l *loader) addShare(f fileShare) {
	name, err := arn.Parse(f.ARN.text)
	switch {
	case err != nil || name.Service != "ram":
		l.fail(f.ARN, "%q is not a share's ARN; write one such as arn:aws:ram:us-east-1:111111111111:resource-share/NAME", f.ARN.text)
	case l.sharing.byARN[f.ARN.text] != nil:
		l.fail(f.ARN, "%s is listed twice; remove one", f.ARN.text)
	}
	s := &Share{
		Scope: network.Scope{Account: network.Account(name.AccountID), Region: network.Region(name.Region)},
		ARN:   f.ARN.text, Name: cmp.Or(f.Resource.Name.text, "by-hand"), MadeBy: ByOwner, org: l.Org, external: l.flag(f.AdmitsOutsiders, false),
	}
	l.outsider(s.Account)
	tags := l.tags(fileResource{Tags: f.Resource.Tags, TagsNode: f.Resource.TagsNode})
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		s.tags = append(s.tags, types.Tag{Key: &key, Value: new(tags[key])})
	}
	s.status.now = pick(l.flag(f.Deleted, false), types.ResourceShareStatusDeleted, types.ResourceShareStatusActive)
	l.listShare(s)
	build(l, f.Resources, func(entry fileMember) {
		m := l.newMember(s, entry)
		s.resources = append(s.resources, m)
		l.sharing.byResource[network.ID(m.key)] = append(l.sharing.byResource[network.ID(m.key)], m)
	})
	principals := map[string]*member{}
	build(l, f.Principals, func(entry fileMember) {
		m := l.addPrincipal(s, entry)
		principals[m.key] = m
	})
	build(l, f.Invitations, func(entry fileInvitation) { l.addInvitation(entry, principals) })
}

func (l *loader) newMember(s *Share, f fileMember) *member {
	if f.ID.text == "" {
		l.fail(f.ID, "a value is missing; write an ARN, or an account's id")
	}
	m := &member{share: s, entity: f.ID.text, key: lastPart(f.ID.text), message: f.Message.text, invited: l.flag(f.Invited, false), madeBy: ByOwner}
	m.status.now = state(l, f.Status, network.Associated, network.Associating, network.Disassociating, network.Disassociated, network.Failed)
	return m
}

func (l *loader) addPrincipal(s *Share, f fileMember) *member {
	m := l.newMember(s, f)
	key := principalKey{s.Region, m.key}
	s.principals = append(s.principals, m)
	l.sharing.byPrincipal[key] = append(l.sharing.byPrincipal[key], m)
	// A snapshot lists all of its organization's accounts. In any other file, one that needed no invitation is inside.
	if accountID.MatchString(m.key) && !m.invited && !l.copied {
		l.Account(network.Account(m.key))
	}
	return m
}

func (l *loader) addInvitation(f fileInvitation, principals map[string]*member) {
	m := principals[string(l.account(f.Account, ""))]
	if m == nil {
		l.fail(f.Account, "%q is not a principal of this share; add it to principals, or remove the invitation", f.Account.text)
		return
	}
	i := &invitation{arn: cmp.Or(f.ARN.text, l.newARN(m.share.Scope, "resource-share-invitation")), principal: m}
	i.status.now = state(l, f.Status, types.ResourceShareInvitationStatusPending, types.ResourceShareInvitationStatusAccepted,
		types.ResourceShareInvitationStatusExpired, types.ResourceShareInvitationStatusRejected)
	m.guest().invitations = append(m.guest().invitations, i)
}

// finishSharing ends each association that RAM had under way, unless it waits for an invitation to be accepted.
func (l *loader) finishSharing() {
	for _, s := range l.sharing.all {
		for _, m := range with(s.resources, s.principals...) {
			next := map[string]string{network.Associating: network.Associated, network.Disassociating: network.Disassociated}[m.status.now]
			awaitsGuest := m.invited && next == network.Associated && !m.hasAccepted()
			if next == "" || awaitsGuest {
				continue
			}
			turn := m.turn
			l.later(l.ShareTime, func() {
				if m.turn == turn {
					m.set(next, "")
				}
			})
		}
	}
}

// hasAccepted reports whether the principal's last invitation was accepted.
func (m *member) hasAccepted() bool {
	for _, i := range slices.Backward(m.guest().invitations) {
		if i.principal == m {
			return i.status.now == types.ResourceShareInvitationStatusAccepted
		}
	}
	return false
}
