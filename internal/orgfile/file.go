// Package orgfile writes sandbox files. Package snapshot fills one from what AWS shows, and package sandbox from
// a simulation. The sandbox also reads them; docs/sandbox.md says what each key means.
package orgfile

import (
	"net/netip"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/peerage/peerage/internal/network"
)

// MaxSize is the size of the largest sandbox file that is read.
const MaxSize = 64 << 20

// File is a sandbox file in which every resource has its id. A field's tag is its key, and a zero field is left out.
type File struct {
	Snapshot        *Snapshot        `key:"snapshot"`
	Time            time.Time        `key:"time"`
	Config          *yaml.Node       `key:"config"`
	Hub             Hub              `key:"hub"`
	Organization    network.Unit     `key:"organization"`
	Management      network.Account  `key:"management"`
	Units           []Unit           `key:"units"`
	Accounts        []Account        `key:"accounts"`
	Unreadable      []Unreadable     `key:"unreadable"`
	VPCs            []VPC            `key:"vpcs"`
	Peerings        []Peering        `key:"peerings"`
	Gateways        []Gateway        `key:"gateways"`
	GatewayPeerings []GatewayPeering `key:"gatewayPeerings"`
	PrefixLists     []PrefixList     `key:"prefixLists"`
	Shares          []Share          `key:"shares"`
	Zones           []Zone           `key:"zones"`
	Ledger          []Item           `key:"ledger,always"`
}

// Snapshot marks a copy of real accounts. The ledger knows their config by its digest, which changes when secrets are left out.
type Snapshot struct {
	Config   string `key:"config"`
	Redacted string `key:"redacted"`
}

// Hub is where Peerage runs.
type Hub struct {
	Account network.Account `key:"account"`
	Region  network.Region  `key:"region"`
}

// Unit is an OU. Its parent comes before it.
type Unit struct {
	ID     network.Unit `key:"id"`
	Name   string       `key:"name"`
	Parent network.Unit `key:"parent"`
}

// Account is an account. An External one is outside the organization and has no role; an Outside one has its role.
type Account struct {
	ID        network.Account `key:"id"`
	Name      string          `key:"name"`
	Unit      network.Unit    `key:"unit"`
	External  bool            `key:"external"`
	Outside   bool            `key:"outside"`
	Closed    bool            `key:"closed"`
	Suspended bool            `key:"suspended"`
	Role      string          `key:"role"`
}

// Unreadable is a read that fails. With no What, the account cannot be entered.
type Unreadable struct {
	Account network.Account `key:"account"`
	Region  network.Region  `key:"region"`
	// What is a facts.Topic, and ID the one resource that it is about, if any.
	What    string     `key:"what"`
	ID      network.ID `key:"id"`
	Passing bool       `key:"passing"`
	Message string     `key:"message"`
}

// PrefixList is a managed prefix list.
type PrefixList struct {
	ID     network.ID     `key:"id"`
	Region network.Region `key:"region"`
	CIDRs  []netip.Prefix `key:"cidrs"`
}

// Share is a RAM resource share.
type Share struct {
	ARN             string       `key:"arn"`
	Name            string       `key:"name"`
	Tags            network.Tags `key:"tags"`
	AdmitsOutsiders bool         `key:"admitsOutsiders"`
	Deleted         bool         `key:"deleted"`
	Resources       []Member     `key:"resources"`
	Principals      []Member     `key:"principals"`
	Invitations     []Invitation `key:"invitations"`
}

// Member is a resource or a principal of a share, as RAM names it.
type Member struct {
	ID      string `key:"id"`
	Status  string `key:"status"`
	Message string `key:"message"`
	Invited bool   `key:"invited"`
}

// Invitation is a share's offer to one of its principals.
type Invitation struct {
	ARN     string          `key:"arn"`
	Account network.Account `key:"account"`
	Status  string          `key:"status"`
}

// Item is an item of the ledger. Data is its JSON document.
type Item struct {
	PK       string    `key:"pk"`
	SK       string    `key:"sk"`
	Revision int64     `key:"revision"`
	Expires  time.Time `key:"expires"`
	Data     string    `key:"data"`
}
