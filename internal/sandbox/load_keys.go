package sandbox

import "github.com/peerage/peerage/internal/strictyaml"

// readFile reads the keys of a sandbox file, and checks only their shape. The loader checks their values.
func readFile(n strictyaml.Node) file {
	o := n.Object([]string{
		"hub", "organization", "units", "accounts", "vpcs", "peerings", "gateways", "gatewayPeerings", "prefixLists", "config",
		"zones", "shares", "management", "unreadable", "time", "snapshot", "ledger",
	})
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
		Shares:          strictyaml.List(o.Get("shares"), readShare),
		Zones:           strictyaml.List(o.Get("zones"), readZone),
		Management:      readWord(o.Get("management")),
		Unreadable:      strictyaml.List(o.Get("unreadable"), readUnreadable),
		Time:            readWord(o.Get("time")),
		Snapshot:        readSnapshot(o.Get("snapshot")),
		Ledger:          strictyaml.List(o.Get("ledger"), readItem),
	}
}

func readWord(n strictyaml.Node) word {
	return word{text: n.Verbatim(), node: n}
}

func readResource(o strictyaml.Object) fileResource {
	r := readTags(o.Get("tags"))
	r.ID = readWord(o.Get("id"))
	r.Name = readWord(o.Get("name"))
	return r
}

func readTags(n strictyaml.Node) fileResource {
	r := fileResource{Tags: map[string]word{}, TagsNode: n}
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
	o := n.Object([]string{"id", "name", "unit", "external", "closed", "role", "outside", "suspended"})
	return fileAccount{
		ID:        readWord(o.Get("id")),
		Name:      readWord(o.Get("name")),
		Unit:      readWord(o.Get("unit")),
		External:  readWord(o.Get("external")),
		Closed:    readWord(o.Get("closed")),
		Role:      readWord(o.Get("role")),
		Outside:   readWord(o.Get("outside")),
		Suspended: readWord(o.Get("suspended")),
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
	o := n.Object([]string{
		"name", "id", "tags", "account", "region", "cidr", "ipv6", "hostnames", "default", "blocks",
		"tables", "subnets", "groups", "interfaces", "nats", "appliances", "acls", "dnsSupport",
	})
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
		Appliances: strictyaml.List(o.Get("appliances"), readForwarder),
		NATs:       strictyaml.List(o.Get("nats"), readNAT),
		ACLs:       strictyaml.List(o.Get("acls"), readACL),
		DNSSupport: readWord(o.Get("dnsSupport")),
	}
}

func readTable(n strictyaml.Node) fileTable {
	o := n.Object([]string{"name", "id", "tags", "edge", "routes", "main"})
	return fileTable{
		Resource: readResource(o),
		Edge:     readWord(o.Get("edge")),
		Routes:   strictyaml.List(o.Get("routes"), readRoute),
		Main:     readWord(o.Get("main")),
	}
}

func readRoute(n strictyaml.Node) fileRoute {
	o := n.Object([]string{"to", "via", "blackhole", "propagated"})
	return fileRoute{
		To:         readWord(o.Get("to")),
		Via:        readWord(o.Get("via")),
		Blackhole:  readWord(o.Get("blackhole")),
		Propagated: readWord(o.Get("propagated")),
	}
}

func readSubnet(n strictyaml.Node) fileSubnet {
	o := n.Object([]string{"name", "id", "tags", "cidr", "zone", "table", "acl", "blocks", "ipv6", "zoneId"})
	return fileSubnet{
		Resource: readResource(o),
		CIDR:     readWord(o.Get("cidr")),
		Zone:     readWord(o.Get("zone")),
		Table:    readWord(o.Get("table")),
		ACL:      strictyaml.List(o.Get("acl"), readWord),
		Blocks:   strictyaml.List(o.Get("blocks"), readWord),
		IPv6:     readWord(o.Get("ipv6")),
		ZoneID:   readWord(o.Get("zoneId")),
	}
}

func readGroup(n strictyaml.Node) fileGroup {
	o := n.Object([]string{"name", "id", "tags", "rules", "defaultRules", "owner"})
	return fileGroup{
		Resource:     readResource(o),
		Rules:        strictyaml.List(o.Get("rules"), readWord),
		DefaultRules: readWord(o.Get("defaultRules")),
		Owner:        readWord(o.Get("owner")),
	}
}

func readInterface(n strictyaml.Node) fileInterface {
	o := n.Object([]string{"name", "id", "tags", "subnet", "groups", "addresses", "instance", "device", "owner", "appliance"})
	return fileInterface{
		Resource:  readResource(o),
		Subnet:    readWord(o.Get("subnet")),
		Groups:    strictyaml.List(o.Get("groups"), readWord),
		Addresses: strictyaml.List(o.Get("addresses"), readWord),
		Instance:  readWord(o.Get("instance")),
		Device:    readWord(o.Get("device")),
		Owner:     readWord(o.Get("owner")),
		Appliance: readWord(o.Get("appliance")),
	}
}

func readForwarder(n strictyaml.Node) fileForwarder {
	o := n.Object([]string{"name", "id", "tags", "subnet"})
	return fileForwarder{
		Resource: readResource(o),
		Subnet:   readWord(o.Get("subnet")),
	}
}

func readNAT(n strictyaml.Node) fileNAT {
	o := n.Object([]string{"name", "id", "tags", "subnet", "regional", "interface"})
	return fileNAT{
		Resource:  readResource(o),
		Subnet:    readWord(o.Get("subnet")),
		Regional:  readWord(o.Get("regional")),
		Interface: readWord(o.Get("interface")),
	}
}

func readACL(n strictyaml.Node) fileACL {
	o := n.Object([]string{"id", "subnets", "entries"})
	return fileACL{
		ID:      readWord(o.Get("id")),
		Subnets: strictyaml.List(o.Get("subnets"), readWord),
		Entries: strictyaml.List(o.Get("entries"), readWord),
	}
}

func readZone(n strictyaml.Node) fileZone {
	o := n.Object([]string{"name", "id", "account", "service", "public", "tags", "vpcs", "authorized", "quota"})
	return fileZone{
		Name:       readWord(o.Get("name")),
		ID:         readWord(o.Get("id")),
		Account:    readWord(o.Get("account")),
		Service:    readWord(o.Get("service")),
		Public:     readWord(o.Get("public")),
		Tags:       readTags(o.Get("tags")),
		VPCs:       strictyaml.List(o.Get("vpcs"), readWord),
		Authorized: strictyaml.List(o.Get("authorized"), readWord),
		Quota:      readWord(o.Get("quota")),
	}
}

func readSnapshot(n strictyaml.Node) *fileSnapshot {
	if n.Empty() {
		return nil
	}
	o := n.Object([]string{"config", "redacted"})
	return &fileSnapshot{
		Config:   readWord(o.Get("config")),
		Redacted: readWord(o.Get("redacted")),
	}
}

func readUnreadable(n strictyaml.Node) fileUnreadable {
	o := n.Object([]string{"account", "region", "what", "id", "passing", "message"})
	return fileUnreadable{
		Account: readWord(o.Get("account")),
		Region:  readWord(o.Get("region")),
		What:    readWord(o.Get("what")),
		ID:      readWord(o.Get("id")),
		Passing: readWord(o.Get("passing")),
		Message: readWord(o.Get("message")),
	}
}

func readItem(n strictyaml.Node) fileItem {
	o := n.Object([]string{"pk", "sk", "revision", "expires", "data"})
	return fileItem{
		PK:       readWord(o.Get("pk")),
		SK:       readWord(o.Get("sk")),
		Revision: readWord(o.Get("revision")),
		Expires:  readWord(o.Get("expires")),
		Data:     readWord(o.Get("data")),
	}
}
