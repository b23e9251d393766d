package link

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"

	"github.com/peerage/peerage/internal/network"
)

func TestBlocksThatOverlapShareAnIndex(t *testing.T) {
	gateway := network.Scope{Account: "111111111111", Region: "us-east-1"}.At("tgw-0aaa1111")
	random := rand.New(rand.NewPCG(1, 1))
	var all []netip.Prefix
	for _, family := range []struct{ bytes, widest, narrowest int }{{4, 16, 28}, {16, 44, 60}} {
		for range 1000 {
			bytes := make([]byte, family.bytes)
			for i := range bytes {
				bytes[i] = byte(random.Uint32())
			}
			address, _ := netip.AddrFromSlice(bytes)
			wide := netip.PrefixFrom(address, family.widest).Masked()
			narrow := netip.PrefixFrom(address, family.widest+random.IntN(family.narrowest-family.widest+1)).Masked()
			if !slices.Equal(RangeIndexes(gateway, []netip.Prefix{wide}), RangeIndexes(gateway, []netip.Prefix{narrow})) {
				t.Fatalf("%s and %s are in different indexes", wide, narrow)
			}
			all = append(all, narrow)
		}
	}
	if used := len(RangeIndexes(gateway, all)); used != rangeIndexes {
		t.Errorf("the blocks are spread over %d indexes, and there are %d", used, rangeIndexes)
	}
}
