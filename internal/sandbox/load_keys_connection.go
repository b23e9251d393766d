package sandbox

import "github.com/peerage/peerage/internal/strictyaml"

func readPeering(n strictyaml.Node) filePeering {
	o := n.Object([]string{"requester", "accepter", "pending", "routes", "dns", "id", "state", "message", "ended", "billed", "requesterSide", "accepterSide"})
	return filePeering{
		Requester:     readWord(o.Get("requester")),
		Accepter:      readWord(o.Get("accepter")),
		Pending:       readWord(o.Get("pending")),
		Routes:        readWord(o.Get("routes")),
		DNS:           readWord(o.Get("dns")),
		ID:            readWord(o.Get("id")),
		State:         readWord(o.Get("state")),
		Message:       readWord(o.Get("message")),
		Ended:         readWord(o.Get("ended")),
		Billed:        readWord(o.Get("billed")),
		RequesterSide: readPeeringSide(o.Get("requesterSide")),
		AccepterSide:  readPeeringSide(o.Get("accepterSide")),
	}
}

func readPeeringSide(n strictyaml.Node) filePeeringSide {
	o := n.Object([]string{"tags", "dns", "cidrs", "unlisted"})
	return filePeeringSide{
		Resource: readTags(o.Get("tags")),
		DNS:      readWord(o.Get("dns")),
		Unlisted: readWord(o.Get("unlisted")),
		CIDRs:    strictyaml.List(o.Get("cidrs"), readWord),
	}
}

func readGateway(n strictyaml.Node) fileGateway {
	o := n.Object([]string{
		"name", "id", "tags", "account", "region", "defaults", "autoAccept", "groupReferences", "tables", "attachments", "vpns", "routes",
		"sharedWith", "visibleTo", "available", "defaultAssociation", "defaultPropagation",
	})
	return fileGateway{
		Resource:           readResource(o),
		Account:            readWord(o.Get("account")),
		Region:             readWord(o.Get("region")),
		Defaults:           readWord(o.Get("defaults")),
		AutoAccept:         readWord(o.Get("autoAccept")),
		GroupReferences:    readWord(o.Get("groupReferences")),
		Attachments:        strictyaml.List(o.Get("attachments"), readAttachment),
		VPNs:               strictyaml.List(o.Get("vpns"), readVPN),
		Routes:             strictyaml.List(o.Get("routes"), readGatewayRoute),
		SharedWith:         strictyaml.List(o.Get("sharedWith"), readWord),
		Tables:             strictyaml.List(o.Get("tables"), readGatewayTable),
		VisibleTo:          strictyaml.List(o.Get("visibleTo"), readWord),
		Available:          readWord(o.Get("available")),
		DefaultAssociation: readWord(o.Get("defaultAssociation")),
		DefaultPropagation: readWord(o.Get("defaultPropagation")),
	}
}

// readGatewayTable reads a mapping, or just the table's name.
func readGatewayTable(n strictyaml.Node) fileResource {
	if !n.IsMapping() {
		return fileResource{Name: readWord(n), ID: word{node: n}, TagsNode: n}
	}
	return readResource(n.Object([]string{"name", "id", "tags"}))
}

var spokeKeys = []string{"name", "id", "tags", "associate", "propagate", "state", "created", "ended", "association", "enabling", "disabling"}

func readSpoke(o strictyaml.Object) fileSpoke {
	return fileSpoke{
		Resource:    readResource(o),
		State:       readWord(o.Get("state")),
		Created:     readWord(o.Get("created")),
		Ended:       readWord(o.Get("ended")),
		Associate:   readWord(o.Get("associate")),
		Association: readWord(o.Get("association")),
		Propagate:   strictyaml.List(o.Get("propagate"), readWord),
		Enabling:    strictyaml.List(o.Get("enabling"), readWord),
		Disabling:   strictyaml.List(o.Get("disabling"), readWord),
	}
}

func readAttachment(n strictyaml.Node) fileAttachment {
	o := n.Object(with([]string{"vpc", "subnets", "options", "gatewayTags"}, spokeKeys...))
	return fileAttachment{
		Spoke:       readSpoke(o),
		VPC:         readWord(o.Get("vpc")),
		Subnets:     strictyaml.List(o.Get("subnets"), readWord),
		Options:     readOptions(o.Get("options")),
		GatewayTags: readTags(o.Get("gatewayTags")),
	}
}

func readOptions(n strictyaml.Node) fileOptions {
	o := n.Object([]string{"appliance", "dns", "ipv6", "securityGroups"})
	return fileOptions{
		Appliance:      readWord(o.Get("appliance")),
		DNS:            readWord(o.Get("dns")),
		IPv6:           readWord(o.Get("ipv6")),
		SecurityGroups: readWord(o.Get("securityGroups")),
	}
}

func readVPN(n strictyaml.Node) fileVPN {
	o := n.Object(with(spokeKeys, "resource", "owner"))
	return fileVPN{
		Spoke:  readSpoke(o),
		Behind: readWord(o.Get("resource")),
		Owner:  readWord(o.Get("owner")),
	}
}

func readGatewayRoute(n strictyaml.Node) fileGatewayRoute {
	o := n.Object([]string{"table", "to", "via", "blackhole", "propagated"})
	return fileGatewayRoute{
		Table:      readWord(o.Get("table")),
		To:         readWord(o.Get("to")),
		Via:        readWord(o.Get("via")),
		Blackhole:  readWord(o.Get("blackhole")),
		Propagated: readWord(o.Get("propagated")),
	}
}

func readGatewayPeering(n strictyaml.Node) fileGatewayPeering {
	o := n.Object([]string{"requester", "accepter", "requesterTable", "accepterTable", "pending", "requesterSide", "accepterSide"})
	return fileGatewayPeering{
		Requester:      readWord(o.Get("requester")),
		Accepter:       readWord(o.Get("accepter")),
		RequesterTable: readWord(o.Get("requesterTable")),
		AccepterTable:  readWord(o.Get("accepterTable")),
		Pending:        readWord(o.Get("pending")),
		RequesterSide:  readGatewaySide(o.Get("requesterSide")),
		AccepterSide:   readGatewaySide(o.Get("accepterSide")),
	}
}

func readGatewaySide(n strictyaml.Node) *fileGatewaySide {
	if n.Empty() {
		return nil
	}
	o := n.Object(with(spokeKeys, "message", "resource"))
	return &fileGatewaySide{
		Spoke:   readSpoke(o),
		Message: readWord(o.Get("message")),
		Behind:  readWord(o.Get("resource")),
	}
}

func readShare(n strictyaml.Node) fileShare {
	o := n.Object([]string{"arn", "name", "tags", "admitsOutsiders", "deleted", "resources", "principals", "invitations"})
	return fileShare{
		Resource:        readResource(o),
		ARN:             readWord(o.Get("arn")),
		AdmitsOutsiders: readWord(o.Get("admitsOutsiders")),
		Deleted:         readWord(o.Get("deleted")),
		Resources:       strictyaml.List(o.Get("resources"), readMember),
		Principals:      strictyaml.List(o.Get("principals"), readMember),
		Invitations:     strictyaml.List(o.Get("invitations"), readInvitation),
	}
}

func readMember(n strictyaml.Node) fileMember {
	o := n.Object([]string{"id", "status", "message", "invited"})
	return fileMember{
		ID:      readWord(o.Get("id")),
		Status:  readWord(o.Get("status")),
		Message: readWord(o.Get("message")),
		Invited: readWord(o.Get("invited")),
	}
}

func readInvitation(n strictyaml.Node) fileInvitation {
	o := n.Object([]string{"arn", "account", "status"})
	return fileInvitation{
		ARN:     readWord(o.Get("arn")),
		Account: readWord(o.Get("account")),
		Status:  readWord(o.Get("status")),
	}
}
