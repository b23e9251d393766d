package sandbox

import "github.com/peerage/peerage/internal/strictyaml"

// MaxFileSize is the size of the largest sandbox file.
const MaxFileSize = 1 << 20

// fileFormat has no anchors, so the size of a file bounds the size of its network.
var fileFormat = strictyaml.Format{
	File:         strictyaml.Limit{Max: MaxFileSize, Advice: "describe a smaller network"},
	Depth:        strictyaml.Limit{Max: 20, Advice: "see examples/sandbox for the layout"},
	VerbatimKeys: true,
}

// word is a scalar as it was typed, so that an account id keeps its leading zeros.
// Its text is empty if the key is absent or null, and its node is where a fault in it is reported.
type word struct {
	text string
	node strictyaml.Node
}

// file is a sandbox file. examples/sandbox shows its keys in use.
type file struct {
	Hub             fileHub
	Organization    word
	Units           []fileUnit
	Accounts        []fileAccount
	VPCs            []fileVPC
	Peerings        []filePeering
	Gateways        []fileGateway
	GatewayPeerings []fileGatewayPeering
	PrefixLists     []filePrefixList
	Config          strictyaml.Node
}

type fileHub struct{ Account, Region word }

type fileUnit struct{ ID, Name, Parent word }

type filePrefixList struct {
	ID, Region word
	CIDRs      []word
}

type fileAccount struct{ ID, Name, Unit, External, Closed, Role word }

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
	Blocks                   []word
	Tables                   []fileTable
	Subnets                  []fileSubnet
	Groups                   []fileGroup
	Interfaces               []fileInterface
	NATs, Appliances         []fileForwarder
}

type fileTable struct {
	Resource fileResource
	Edge     word
	Routes   []fileRoute
}

type fileRoute struct{ To, Via word }

type fileSubnet struct {
	Resource          fileResource
	CIDR, Zone, Table word
	ACL               []word
}

type fileGroup struct {
	Resource fileResource
	Rules    []word
}

type fileInterface struct {
	Resource fileResource
	Subnet   word
	Groups   []word
}

type filePeering struct{ Requester, Accepter, Pending, Routes, DNS word }

type fileGateway struct {
	Resource                  fileResource
	Account, Region, Defaults word
	AutoAccept                word
	GroupReferences           word
	Tables                    []word
	Attachments               []fileAttachment
	VPNs                      []fileVPN
	Routes                    []fileGatewayRoute
	SharedWith                []word
}

type fileForwarder struct {
	Resource fileResource
	Subnet   word
}

type fileVPN struct {
	Resource  fileResource
	Associate word
}

type fileGatewayRoute struct{ Table, To, Via, Blackhole word }

// fileGatewayPeering has the table that each side is associated with, if any.
type fileGatewayPeering struct{ Requester, Accepter, RequesterTable, AccepterTable, Pending word }

type fileAttachment struct {
	VPC, Associate     word
	Subnets, Propagate []word
}
