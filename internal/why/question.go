package why

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"github.com/peerage/peerage/internal/network"
)

// Args is a question as it was typed.
type Args struct {
	Source      string `json:"source"`
	Destination string `json:"destination"`
	Port        string `json:"port,omitempty"`
}

// Question is checked Args.
type Question struct {
	Source, Destination Target
	Traffic             Traffic
}

// Target is a VPC, a subnet, an instance or an interface, or an Address with its VPC if that was given.
type Target struct {
	Ref     network.Ref
	Address netip.Addr
}

// Traffic is a protocol and a port or ICMP type. The zero value stands for any traffic.
type Traffic struct {
	Protocol string
	Port     int32
}

// Parse checks the args. An error is a *BadQuestion.
func (a Args) Parse() (q Question, err error) {
	if q.Source, err = parseTarget(a.Source); err != nil {
		return q, bad("bad source: %v", err)
	}
	if q.Destination, err = parseTarget(a.Destination); err != nil {
		return q, bad("bad destination: %v", err)
	}
	q.Traffic, err = parseTraffic(a.Port)
	return q, err
}

func parseTarget(text string) (t Target, err error) {
	text = network.Trim(text)
	if p, err := netip.ParsePrefix(text); err == nil {
		if !p.IsSingleIP() {
			return t, fmt.Errorf("%s is a range: write one address in it, or its subnet's id", p)
		}
		text = p.Addr().String()
	}
	slash := strings.LastIndexByte(text, '/')
	last := network.Trim(text[slash+1:])
	if p, err := netip.ParseAddrPort(last); err == nil {
		return t, fmt.Errorf("%s has a port: write %s --port %d", network.Quote(text), p.Addr().WithZone(""), p.Port())
	}
	if addr, err := netip.ParseAddr(strings.Trim(last, "[]")); err == nil {
		t.Address = addr.Unmap().WithZone("")
		if slash >= 0 {
			t.Ref, err = network.ParseRef(text[:slash], network.KindVPC)
		}
		return t, err
	}
	if t.Ref, err = network.ParseRef(text, network.KindVPC, network.KindSubnet, network.KindInstance, network.KindInterface); err != nil {
		return t, fmt.Errorf("%w. An address will do too: 10.1.2.3, or with its VPC, vpc-0abc1234/10.1.2.3", err)
	}
	return t, nil
}

var portForm = regexp.MustCompile(`^(?:(tcp|udp)\s*[/:]\s*)?(\d+)$|^(\d+)\s*/\s*(tcp|udp)$`)

// The ICMP types of a ping and of its answer.
const echo, echoReply, echo6, echoReply6 = 8, 0, 128, 129

func parseTraffic(text string) (Traffic, error) {
	word := network.Fold(text)
	switch word {
	case "":
		return Traffic{}, nil
	case "icmp", "icmpv6":
		return Traffic{"icmp", echo}, nil
	}
	if m := portForm.FindStringSubmatch(word); m != nil {
		if port, err := strconv.ParseUint(m[2]+m[3], 10, 16); err == nil {
			return Traffic{cmp.Or(m[1], m[4], "tcp"), int32(port)}, nil
		}
	}
	return Traffic{}, bad("%s is not a port: write one from 0 to 65535, as in 5432 or udp/53, or icmp", network.Quote(text))
}

func (t Traffic) hasPorts() bool { return t.Protocol == "tcp" || t.Protocol == "udp" }

func (t Traffic) forAddress(addr netip.Addr) Traffic {
	if t.Protocol == "icmp" && addr.Is6() {
		return Traffic{"icmpv6", echo6}
	}
	return t
}

// A reply goes to a port that the client chose. Both Linux and Windows may choose ephemeralPort;
// NAT gateways, load balancers and Lambda use all from lowestEphemeral up.
const ephemeralPort, lowestEphemeral, highestPort = 49152, 1024, 65535

func (t Traffic) reply() Traffic {
	switch t.Protocol {
	case "icmp":
		t.Port = echoReply
	case "icmpv6":
		t.Port = echoReply6
	case "tcp", "udp":
		t.Port = ephemeralPort
	}
	return t
}

// fits reports whether a rule's ports cover the traffic. Every rule covers some of "any traffic".
func (t Traffic) fits(p network.Ports) bool {
	switch {
	case t.Protocol == "" || p.Protocol == network.AllProtocols:
		return true
	case p.Protocol != t.Protocol:
		return false
	case t.hasPorts():
		return p.From == -1 || p.From <= t.Port && t.Port <= p.To
	}
	return p.From == -1 || p.From == t.Port && p.To <= 0
}

func (t Traffic) String() string {
	if t.hasPorts() {
		return fmt.Sprintf("%s/%d", t.Protocol, t.Port)
	}
	return cmp.Or(t.Protocol, "any traffic")
}
