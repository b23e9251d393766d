package sandbox

import (
	"hash/crc32"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
	"github.com/peerage/peerage/internal/sandbox/simclock"
	"github.com/peerage/peerage/internal/strictyaml"
)

// Loaded is what a sandbox file describes.
type Loaded struct {
	Org *Org
	// Ledger is nil if the file has none, which differs from an empty one. Its items are not yet in the organization's DynamoDB.
	Ledger []orgfile.Item
	// Comments are the file's lines of comment.
	Comments []string

	unchanging orgfile.File
	config     strictyaml.Node
	managed    map[network.Account]bool
	regions    map[network.Region]int
}

// Parse builds an organization from a sandbox file. A fault in it is a *strictyaml.Error.
// The file's config is not checked until Config is called, because the caller may have another.
func Parse(data []byte) (*Loaded, error) {
	root, err := strictyaml.Parse(data, fileFormat)
	if err != nil {
		return nil, err
	}
	if !root.IsMapping() {
		root.Fail("the file must be one YAML mapping: write one such as vpcs: [{name: app, account: 111111111111, cidr: 10.1.0.0/16}]")
	}
	f := readFile(root)
	if err := root.Err(); err != nil {
		return nil, err
	}
	l := &loader{
		root: root, copied: f.Snapshot != nil, managed: map[network.Account]bool{}, regions: map[network.Region]int{},
		directories: map[any]*directory{}, addresses: map[*Subnet]map[netip.Addr]bool{},
	}
	l.start(f, seedFor(f, data))
	l.addFile(f)
	ledger := l.ledger(f.Ledger)
	if err := root.Err(); err != nil {
		return nil, err
	}
	l.pauseUntilWritten(f.Time.text != "")
	return &Loaded{
		Org: l.Org, Ledger: ledger, Comments: root.Comments(),
		unchanging: l.unchanging, config: f.Config.Detached(), managed: l.managed, regions: l.regions,
	}, nil
}

// seedFor keeps new ids apart from those that an earlier run has put in the file. A hand-written file gets
// the seed zero, so that its ids stay the same when it is edited.
func seedFor(f file, data []byte) uint64 {
	hasACLs := slices.ContainsFunc(f.VPCs, func(v fileVPC) bool { return v.ACLs != nil })
	if f.Ledger == nil && !hasACLs {
		return 0
	}
	return uint64(crc32.ChecksumIEEE(data))
}

// start makes the organization with only its hub.
func (l *loader) start(f file, seed uint64) {
	usual := Options{}.withDefaults()
	options := Options{
		Seed: seed, Hub: l.account(f.Hub.Account, usual.Hub), Region: l.region(f.Hub.Region, usual.Region), Management: l.owner(f.Management),
		ID: network.Unit(l.match(f.Organization, orgID, string(usual.ID), "an organization id such as "+string(usual.ID))),
	}
	if l.copied {
		options.Quotas = raisedQuotas
		l.unchanging.Snapshot = &orgfile.Snapshot{Config: f.Snapshot.Config.text, Redacted: f.Snapshot.Redacted.text}
	}
	l.Org = New(options)
	l.Clock = simclock.New(l.moment(f.Time, l.Clock.Now()))
	l.Account(l.Hub).Delegated = true
	l.regions[l.Region] = f.Hub.Region.node.Line()
	l.unchanging.Hub = orgfile.Hub{Account: l.Hub, Region: l.Region}
	l.unchanging.Organization = pick(f.Organization.text != "", l.ID, "")
	l.unchanging.Management = options.Management
}

func (l *loader) addFile(f file) {
	build(l, f.Units, l.addUnit)
	build(l, f.Accounts, l.addAccount)
	build(l, f.PrefixLists, l.addPrefixList)
	build(l, f.VPCs, l.addVPC)
	build(l, f.Peerings, l.addPeering)
	build(l, f.Gateways, l.addGateway)
	build(l, f.GatewayPeerings, l.addGatewayPeering)
	for i := 0; i < len(f.Gateways) && !l.failed(); i++ {
		l.finishGateway(l.gateways[i], f.Gateways[i])
	}
	for i := 0; i < len(f.VPCs) && !l.failed(); i++ {
		l.addRoutes(l.vpcs[i], f.VPCs[i].Tables)
	}
	build(l, f.Shares, l.addShare)
	l.addZones(f.Zones)
	l.shutAccounts()
	l.addFailures(f.Unreadable)
}

// build adds entries until one fails.
func build[T any](l *loader, entries []T, add func(T)) {
	for i := 0; i < len(entries) && !l.failed(); i++ {
		add(entries[i])
	}
}

func (l *loader) addPrefixList(f filePrefixList) {
	id, region := l.newID(f.ID, network.KindPrefixList), l.region(f.Region, l.Region)
	added := l.AddPrefixList(region, id, each(f.CIDRs, func(w word) string { return l.cidr(w).String() })...)
	l.unchanging.PrefixLists = append(l.unchanging.PrefixLists, orgfile.PrefixList{ID: added.ID, Region: region, CIDRs: added.Entries})
}
