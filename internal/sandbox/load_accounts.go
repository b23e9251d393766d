package sandbox

import (
	"strings"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
)

func (l *loader) knownUnit(w word) network.Unit {
	id := network.Unit(strings.ToLower(w.text))
	if id != "" && l.units[id] == nil {
		l.fail(w, "%q is not a unit; list it under units, before those beneath it", w.text)
		return ""
	}
	return id
}

func (l *loader) addUnit(f fileUnit) {
	u := orgfile.Unit{ID: network.Unit(l.match(f.ID, unitID, "", "an OU id such as ou-ab12-11111111")), Name: f.Name.text}
	if l.units[u.ID] != nil {
		l.fail(f.ID, "%s is listed twice; remove one", u.ID)
	}
	u.Parent = l.knownUnit(f.Parent)
	if l.failed() {
		return
	}
	l.NameUnit(l.AddUnit(u.ID, u.Parent), u.Name)
	l.unchanging.Units = append(l.unchanging.Units, u)
}

func (l *loader) addAccount(f fileAccount) {
	listed := orgfile.Account{
		ID: l.account(f.ID, ""), Name: f.Name.text, Unit: l.knownUnit(f.Unit), Role: f.Role.text,
		External: l.flag(f.External, false), Outside: l.flag(f.Outside, false),
		Closed: l.flag(f.Closed, false), Suspended: l.flag(f.Suspended, false),
	}
	if _, twice := l.managed[listed.ID]; twice {
		l.fail(f.ID, "%s is listed twice; remove one", listed.ID)
	}
	l.managed[listed.ID] = !listed.External
	l.unchanging.Accounts = append(l.unchanging.Accounts, listed)
	a := l.Account(listed.ID).Move(listed.Unit)
	a.Name = listed.Name
	if listed.Outside {
		a.Leave()
	}
	if listed.External {
		l.AddExternal(a.ID)
	}
	if listed.Role != "" {
		a.Roles = map[string]Role{listed.Role: {}}
	}
}

// shutAccounts runs last, because nothing can be made in an account that is closed.
func (l *loader) shutAccounts() {
	for _, listed := range l.unchanging.Accounts {
		if listed.Suspended {
			l.Account(listed.ID).State = "SUSPENDED"
		}
		if listed.Closed {
			l.Account(listed.ID).Close()
		}
	}
}

// Admit lets a config into a snapshot's accounts, by whichever roles and profiles it names. A snapshot has no IAM of its own:
// an account that could not be entered is among its failed reads. For any other file, it does nothing.
func (l *Loaded) Admit(c *config.Config) {
	if l.unchanging.Snapshot == nil {
		return
	}
	o := l.Org
	for _, account := range c.Accounts {
		caller := o.Hub
		for _, role := range with(account.Via, account.Role) {
			caller = o.trust(role, caller).ID
		}
		if account.Profile != "" {
			o.Profiles[account.Profile] = account.ID
		}
	}
	if c.Organization != nil && c.Organization.Role != "" {
		o.trust(c.Organization.Role, o.Hub).Delegated = true
	}
	o.beyond = func(id network.Account) bool {
		a := o.outsider(id)
		takenIn := c.Organization != nil && a.parent != nil && c.Organization.Covers(id, a.Units())
		return !c.Listed(id) && !takenIn
	}
}

// trust lets an account assume a role, and returns the role's account.
func (o *Org) trust(roleARN string, caller network.Account) *Account {
	id, name := parseRole(roleARN)
	a := o.outsider(id)
	role := a.Roles[name]
	if len(role.Trusts) == 0 {
		role.Trusts = []string{string(o.Hub)}
	}
	role.Trusts = append(role.Trusts, string(caller))
	a.Roles[name] = role
	return a
}
