package sandbox

import (
	"github.com/peerage/peerage/internal/orgfile"
	"github.com/peerage/peerage/internal/strictyaml"
)

// MaxFileSize is the size of the largest sandbox file.
const MaxFileSize = orgfile.MaxSize

// fileFormat has no anchors, so the size of a file bounds the size of its network.
var fileFormat = strictyaml.Format{
	File:         strictyaml.Limit{Max: MaxFileSize, Advice: "describe fewer accounts or regions, or remove interfaces"},
	Depth:        strictyaml.Limit{Max: 20, Advice: "see examples/sandbox for the layout"},
	VerbatimKeys: true,
}

// word is a scalar as it was typed, so that an account id keeps its leading zeros.
// Its text is empty if the key is absent or null, and its node is where a fault in it is reported.
type word struct {
	text string
	node strictyaml.Node
}

// file is a sandbox file. examples/sandbox shows its keys in use, and package orgfile writes them.
type file struct {
	Snapshot                 *fileSnapshot
	Time                     word
	Hub                      fileHub
	Organization, Management word
	Units                    []fileUnit
	Accounts                 []fileAccount
	VPCs                     []fileVPC
	Peerings                 []filePeering
	Gateways                 []fileGateway
	GatewayPeerings          []fileGatewayPeering
	PrefixLists              []filePrefixList
	Shares                   []fileShare
	Zones                    []fileZone
	Unreadable               []fileUnreadable
	// Ledger is nil if the file has none.
	Ledger []fileItem
	Config strictyaml.Node
}

type fileSnapshot struct{ Config, Redacted word }

type fileUnreadable struct{ Account, Region, What, ID, Passing, Message word }

type fileItem struct{ PK, SK, Revision, Expires, Data word }

type fileShare struct {
	Resource                      fileResource
	ARN, AdmitsOutsiders, Deleted word
	Resources, Principals         []fileMember
	Invitations                   []fileInvitation
}

type fileMember struct{ ID, Status, Message, Invited word }

type fileInvitation struct{ ARN, Account, Status word }

// fileZone has no fileResource of its own, because its name is no tag.
type fileZone struct {
	ID, Name, Account, Service word
	Public, Quota              word
	Tags                       fileResource
	VPCs, Authorized           []word
}

type fileHub struct{ Account, Region word }

type fileUnit struct{ ID, Name, Parent word }

type filePrefixList struct {
	ID, Region word
	CIDRs      []word
}

type fileAccount struct{ ID, Name, Unit, External, Outside, Closed, Suspended, Role word }

// fileResource is what most entries may have.
type fileResource struct {
	ID, Name word
	Tags     map[string]word
	TagsNode strictyaml.Node // where a fault in the tags as a whole is reported
}

type fileVPC struct {
	Resource                 fileResource
	Account, Region, CIDR    word
	IPv6, Hostnames, Default word
	DNSSupport               word
	Blocks                   []word
	Tables                   []fileTable
	Subnets                  []fileSubnet
	ACLs                     []fileACL
	Groups                   []fileGroup
	Interfaces               []fileInterface
	NATs                     []fileNAT
	Appliances               []fileForwarder
}

type fileTable struct {
	Resource   fileResource
	Main, Edge word
	Routes     []fileRoute
}

type fileRoute struct{ To, Via, Blackhole, Propagated word }

type fileSubnet struct {
	Resource          fileResource
	CIDR, Zone, Table word
	ZoneID, IPv6      word
	Blocks, ACL       []word
}

type fileACL struct {
	ID               word
	Subnets, Entries []word
}

type fileGroup struct {
	Resource            fileResource
	Owner, DefaultRules word
	Rules               []word
}

type fileInterface struct {
	Resource                 fileResource
	Subnet, Owner, Appliance word
	Instance, Device         word
	Groups, Addresses        []word
}

type fileNAT struct {
	Resource                    fileResource
	Subnet, Regional, Interface word
}

type filePeering struct {
	ID, Requester, Accepter       word
	Pending, Routes, DNS          word
	State, Message, Ended, Billed word
	RequesterSide, AccepterSide   filePeeringSide
}

type filePeeringSide struct {
	Resource      fileResource
	DNS, Unlisted word
	CIDRs         []word
}

type fileGateway struct {
	Resource                               fileResource
	Account, Region, Defaults              word
	AutoAccept                             word
	GroupReferences, Available             word
	DefaultAssociation, DefaultPropagation word
	Tables                                 []fileResource
	Attachments                            []fileAttachment
	VPNs                                   []fileVPN
	Routes                                 []fileGatewayRoute
	SharedWith, VisibleTo                  []word
}

type fileForwarder struct {
	Resource fileResource
	Subnet   word
}

// fileSpoke is what every attachment may have.
type fileSpoke struct {
	Resource                       fileResource
	State, Created, Ended          word
	Associate, Association         word
	Propagate, Enabling, Disabling []word
}

type fileVPN struct {
	Spoke         fileSpoke
	Behind, Owner word
}

type fileGatewayRoute struct{ Table, To, Via, Blackhole, Propagated word }

// fileGatewayPeering has the table that each side is associated with, if any.
type fileGatewayPeering struct {
	Requester, Accepter, RequesterTable, AccepterTable, Pending word
	// A peering that has one of these has only the sides that are given.
	RequesterSide, AccepterSide *fileGatewaySide
}

type fileGatewaySide struct {
	Spoke           fileSpoke
	Message, Behind word
}

type fileAttachment struct {
	Spoke       fileSpoke
	VPC         word
	Subnets     []word
	Options     fileOptions
	GatewayTags fileResource
}

type fileOptions struct{ Appliance, DNS, IPv6, SecurityGroups word }
