package sandbox

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/network"
)

const kindNAT network.Kind = "nat"

// NAT is a simulated NAT gateway. An IPv4 packet that is routed to it goes on by its subnet's table, with its address as the source.
type NAT struct {
	Resource
	Subnet    *Subnet
	Interface *Interface
}

// AddNAT puts a NAT gateway in the subnet. Point routes at its ID with Table.AddRoute.
func (s *Subnet) AddNAT() *NAT { return s.AddInterface().newNAT("") }

func (i *Interface) newNAT(id network.ID) *NAT {
	s := i.Subnet
	nat := &NAT{Subnet: s, Interface: i}
	s.org.add(nat, s.Scope, kindNAT, id)
	s.VPC.nats = append(s.VPC.nats, nat)
	return nat
}

// Address returns the NAT gateway's private address.
func (n *NAT) Address() netip.Addr { return n.Interface.Addresses[0] }

// AddAppliance puts an interface in the subnet that lets every packet go on, unchanged, by the subnet's table.
// Point routes at its ID with Table.AddRoute. Any other interface drops what is not addressed to it.
func (s *Subnet) AddAppliance() *Interface {
	appliance := s.AddInterface()
	appliance.forwards = true
	return appliance
}

// Accounts returns the accounts that can run something in the subnet: its owner, and then, sorted, those that it is shared with.
func (s *Subnet) Accounts() []network.Account { return s.VPC.accountsIn([]*Subnet{s}) }

// Accounts returns the accounts that are in the VPC: its owner, and then, sorted, the participants of its shared subnets.
func (v *VPC) Accounts() []network.Account { return v.accountsIn(existing(v.Subnets)) }

func (v *VPC) accountsIn(subnets []*Subnet) []network.Account {
	var participants []network.Account
	for id := range v.org.accounts {
		if slices.ContainsFunc(subnets, func(s *Subnet) bool { return s.SharedWith(id) }) {
			participants = append(participants, id)
		}
	}
	slices.Sort(participants)
	return append([]network.Account{v.Account}, participants...)
}
