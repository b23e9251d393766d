package network

import "testing"

func TestCommonPorts(t *testing.T) {
	tcp := func(from, to int32) Ports { return Ports{Protocol: "tcp", From: from, To: to} }
	all := Ports{Protocol: AllProtocols, From: -1, To: -1}
	icmp := Ports{Protocol: "icmp", From: -1, To: -1}
	for _, tc := range []struct{ a, b, want Ports }{
		{all, all, all},
		{all, icmp, icmp},
		{all, tcp(443, 443), tcp(443, 443)},
		{tcp(-1, -1), tcp(80, 90), tcp(80, 90)},
		{tcp(80, 90), tcp(85, 100), tcp(85, 90)},
		{tcp(80, 90), tcp(90, 100), tcp(90, 90)},
		{tcp(80, 90), tcp(91, 100), Ports{}},
		{tcp(53, 53), Ports{Protocol: "udp", From: 53, To: 53}, Ports{}},
	} {
		for _, pair := range [][2]Ports{{tc.a, tc.b}, {tc.b, tc.a}} {
			if got, overlap := pair[0].Common(pair[1]); got != tc.want || overlap != (tc.want != Ports{}) {
				t.Errorf("%s and %s: got %s, %t; want %s", pair[0], pair[1], got, overlap, tc.want)
			}
		}
	}
}
