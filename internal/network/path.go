package network

import "net/netip"

// Interface is a network interface. In a shared subnet, its Owner need not own the VPC.
type Interface struct {
	ID, VPC, Subnet ID
	Owner           Account
	// Addresses are the private ones, the primary first.
	Addresses []netip.Addr
	Groups    []ID
	// Instance is the one that the interface is attached to, if any, and Device its index there.
	Instance ID
	Device   int32
}

// NATGateway is a NAT gateway. A regional one has no subnet.
type NATGateway struct{ ID, Subnet ID }

// ACL is a network ACL.
type ACL struct {
	ID, VPC ID
	Subnets []ID
	// Entries are in the order of their numbers.
	Entries []ACLEntry
}

// ACLEntry is a rule of a network ACL. For ICMP, From and To are the type and the code.
type ACLEntry struct {
	Number        int32
	Egress, Allow bool
	Ports
	Range netip.Prefix
}

// Local is the target of a route that keeps traffic inside its VPC.
const Local ID = "local"
