package sandbox

import "github.com/peerage/peerage/internal/strictyaml"

// readFile reads the keys of a sandbox file, and checks only their shape. The loader checks their values.
func readFile(n strictyaml.Node) file {
	o := n.Object([]string{"hub", "organization", "units", "accounts", "vpcs", "peerings", "gateways", "gatewayPeerings", "prefixLists", "config"})
	return file{
		Hub:             readHub(o.Get("hub")),
		Organization:    readWord(o.Get("organization")),
		Units:           strictyaml.List(o.Get("units"), readUnit),
		Accounts:        strictyaml.List(o.Get("accounts"), readAccount),
		VPCs:            strictyaml.List(o.Get("vpcs"), readVPC),
		Peerings:        strictyaml.List(o.Get("peerings"), readPeering),
		Gateways:        strictyaml.List(o.Get("gateways"), readGateway),
		GatewayPeerings: strictyaml.List(o.Get("gatewayPeerings"), readGatewayPeering),
		PrefixLists:     strictyaml.List(o.Get("prefixLists"), readPrefixList),
		Config:          o.Get("config"),
	}
}

func readWord(n strictyaml.Node) word {
	return word{text: n.Verbatim(), node: n}
}

func readResource(o strictyaml.Object) fileResource {
	r := fileResource{
		ID:       readWord(o.Get("id")),
		Name:     readWord(o.Get("name")),
		Tags:     map[string]word{},
		TagsNode: o.Get("tags"),
	}
	for _, tag := range r.TagsNode.Entries() {
		r.Tags[tag.Name] = readWord(tag.Value)
	}
	return r
}

func readHub(n strictyaml.Node) fileHub {
	o := n.Object([]string{"account", "region"})
	return fileHub{
		Account: readWord(o.Get("account")),
		Region:  readWord(o.Get("region")),
	}
}

func readUnit(n strictyaml.Node) fileUnit {
	o := n.Object([]string{"id", "name", "parent"})
	return fileUnit{
		ID:     readWord(o.Get("id")),
		Name:   readWord(o.Get("name")),
		Parent: readWord(o.Get("parent")),
	}
}

func readAccount(n strictyaml.Node) fileAccount {
	o := n.Object([]string{"id", "name", "unit", "external", "closed", "role"})
	return fileAccount{
		ID:       readWord(o.Get("id")),
		Name:     readWord(o.Get("name")),
		Unit:     readWord(o.Get("unit")),
		External: readWord(o.Get("external")),
		Closed:   readWord(o.Get("closed")),
		Role:     readWord(o.Get("role")),
	}
}

func readPrefixList(n strictyaml.Node) filePrefixList {
	o := n.Object([]string{"id", "region", "cidrs"})
	return filePrefixList{
		ID:     readWord(o.Get("id")),
		Region: readWord(o.Get("region")),
		CIDRs:  strictyaml.List(o.Get("cidrs"), readWord),
	}
}

func readVPC(n strictyaml.Node) fileVPC {
	o := n.Object([]string{"name", "id", "tags", "account", "region", "cidr", "ipv6", "hostnames", "default", "blocks", "tables", "subnets", "groups", "interfaces", "nats", "appliances"})
	return fileVPC{
		Resource:   readResource(o),
		Account:    readWord(o.Get("account")),
		Region:     readWord(o.Get("region")),
		CIDR:       readWord(o.Get("cidr")),
		IPv6:       readWord(o.Get("ipv6")),
		Hostnames:  readWord(o.Get("hostnames")),
		Default:    readWord(o.Get("default")),
		Blocks:     strictyaml.List(o.Get("blocks"), readWord),
		Tables:     strictyaml.List(o.Get("tables"), readTable),
		Subnets:    strictyaml.List(o.Get("subnets"), readSubnet),
		Groups:     strictyaml.List(o.Get("groups"), readGroup),
		Interfaces: strictyaml.List(o.Get("interfaces"), readInterface),
		NATs:       strictyaml.List(o.Get("nats"), readForwarder),
		Appliances: strictyaml.List(o.Get("appliances"), readForwarder),
	}
}

func readTable(n strictyaml.Node) fileTable {
	o := n.Object([]string{"name", "id", "tags", "edge", "routes"})
	return fileTable{
		Resource: readResource(o),
		Edge:     readWord(o.Get("edge")),
		Routes:   strictyaml.List(o.Get("routes"), readRoute),
	}
}

func readRoute(n strictyaml.Node) fileRoute {
	o := n.Object([]string{"to", "via"})
	return fileRoute{
		To:  readWord(o.Get("to")),
		Via: readWord(o.Get("via")),
	}
}

func readSubnet(n strictyaml.Node) fileSubnet {
	o := n.Object([]string{"name", "id", "tags", "cidr", "zone", "table", "acl"})
	return fileSubnet{
		Resource: readResource(o),
		CIDR:     readWord(o.Get("cidr")),
		Zone:     readWord(o.Get("zone")),
		Table:    readWord(o.Get("table")),
		ACL:      strictyaml.List(o.Get("acl"), readWord),
	}
}

func readGroup(n strictyaml.Node) fileGroup {
	o := n.Object([]string{"name", "id", "tags", "rules"})
	return fileGroup{
		Resource: readResource(o),
		Rules:    strictyaml.List(o.Get("rules"), readWord),
	}
}

func readInterface(n strictyaml.Node) fileInterface {
	o := n.Object([]string{"name", "id", "tags", "subnet", "groups"})
	return fileInterface{
		Resource: readResource(o),
		Subnet:   readWord(o.Get("subnet")),
		Groups:   strictyaml.List(o.Get("groups"), readWord),
	}
}

func readPeering(n strictyaml.Node) filePeering {
	o := n.Object([]string{"requester", "accepter", "pending", "routes", "dns"})
	return filePeering{
		Requester: readWord(o.Get("requester")),
		Accepter:  readWord(o.Get("accepter")),
		Pending:   readWord(o.Get("pending")),
		Routes:    readWord(o.Get("routes")),
		DNS:       readWord(o.Get("dns")),
	}
}

func readGateway(n strictyaml.Node) fileGateway {
	o := n.Object([]string{"name", "id", "tags", "account", "region", "defaults", "autoAccept", "groupReferences", "tables", "attachments", "vpns", "routes", "sharedWith"})
	return fileGateway{
		Resource:        readResource(o),
		Account:         readWord(o.Get("account")),
		Region:          readWord(o.Get("region")),
		Defaults:        readWord(o.Get("defaults")),
		AutoAccept:      readWord(o.Get("autoAccept")),
		GroupReferences: readWord(o.Get("groupReferences")),
		Tables:          strictyaml.List(o.Get("tables"), readWord),
		Attachments:     strictyaml.List(o.Get("attachments"), readAttachment),
		VPNs:            strictyaml.List(o.Get("vpns"), readVPN),
		Routes:          strictyaml.List(o.Get("routes"), readGatewayRoute),
		SharedWith:      strictyaml.List(o.Get("sharedWith"), readWord),
	}
}

func readAttachment(n strictyaml.Node) fileAttachment {
	o := n.Object([]string{"vpc", "associate", "subnets", "propagate"})
	return fileAttachment{
		VPC:       readWord(o.Get("vpc")),
		Associate: readWord(o.Get("associate")),
		Subnets:   strictyaml.List(o.Get("subnets"), readWord),
		Propagate: strictyaml.List(o.Get("propagate"), readWord),
	}
}

func readForwarder(n strictyaml.Node) fileForwarder {
	o := n.Object([]string{"name", "id", "tags", "subnet"})
	return fileForwarder{
		Resource: readResource(o),
		Subnet:   readWord(o.Get("subnet")),
	}
}

func readVPN(n strictyaml.Node) fileVPN {
	o := n.Object([]string{"name", "id", "tags", "associate"})
	return fileVPN{
		Resource:  readResource(o),
		Associate: readWord(o.Get("associate")),
	}
}

func readGatewayRoute(n strictyaml.Node) fileGatewayRoute {
	o := n.Object([]string{"table", "to", "via", "blackhole"})
	return fileGatewayRoute{
		Table:     readWord(o.Get("table")),
		To:        readWord(o.Get("to")),
		Via:       readWord(o.Get("via")),
		Blackhole: readWord(o.Get("blackhole")),
	}
}

func readGatewayPeering(n strictyaml.Node) fileGatewayPeering {
	o := n.Object([]string{"requester", "accepter", "requesterTable", "accepterTable", "pending"})
	return fileGatewayPeering{
		Requester:      readWord(o.Get("requester")),
		Accepter:       readWord(o.Get("accepter")),
		RequesterTable: readWord(o.Get("requesterTable")),
		AccepterTable:  readWord(o.Get("accepterTable")),
		Pending:        readWord(o.Get("pending")),
	}
}
