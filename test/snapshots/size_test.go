package snapshots

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

var keep = flag.String("keep", "", "write the snapshot of the largest organization to this `file`")

// largeOrganization has five VPCs in each account, and has been swept. Each VPC has three subnets, three tables and a
// group with a host. Two of the five are attached to a gateway, two are peered, and one is peered with the next account's.
func largeOrganization(b *testing.B, accounts int) *rig.Rig {
	r := rig.With(b, sandbox.Options{})
	gateway := r.Gateway(rig.C, rig.East)
	r.Configure("regions: [us-east-1]", "organization: {id: "+string(r.ID)+"}",
		fmt.Sprintf("transit: {core: {gateways: [%s], destinations: [10.0.0.0/8], segments: {prod: {allow: [%s]}}}}", gateway.Ref(), r.ID))
	for n := range 5 * accounts {
		account := rig.Account(n / 5)
		v := r.AddVPC(sandbox.VPCSpec{Account: account, Name: fmt.Sprint("vpc-", n), CIDR: fmt.Sprintf("10.%d.%d.0/21", n/32, n%32*8)})
		group := v.AddGroup("app")
		group.AddRule("tcp/443 from 10.0.0.0/8")
		v.Subnets[0].AddInterface(group)
		switch n % 5 {
		case 0, 1:
			v.Tag("peerage:transit", "core/prod")
			v.Subnets[0].Tag("peerage:attach", "true")
		case 2:
			v.Tag("peerage:allow", string(r.ID))
		case 3:
			v.Tag("peerage:peer", fmt.Sprint("Name=vpc-", n-1))
		case 4:
			next := (n/5 + 1) % accounts
			v.TagAll(network.Tags{"peerage:peer": fmt.Sprintf("%s/Name=vpc-%d", rig.Account(next), 5*next+2)})
		}
	}
	r.Sweep()
	return r
}

// BenchmarkSnapshot takes, opens and saves the snapshot of an organization with all of its links made.
func BenchmarkSnapshot(b *testing.B) {
	for _, accounts := range []int{100, 1000} {
		b.Run(fmt.Sprint(accounts, " accounts"), func(b *testing.B) {
			r := largeOrganization(b, accounts)
			text := snapshotOf(r)
			if len(text) > orgfile.MaxSize || !strings.Contains(text, `"state":"connected"`) {
				b.Fatalf("the snapshot has %d bytes, and these links: %v", len(text), r.CountStates())
			}
			if *keep != "" {
				r.Must(os.WriteFile(*keep, []byte(text), 0o600))
			}
			b.Run("take", func(b *testing.B) {
				for b.Loop() {
					snapshotOf(r)
				}
				b.ReportMetric(float64(len(text))/(1<<20), "MiB")
				b.ReportMetric(float64(len(r.Records())), "links")
			})
			b.Run("open", func(b *testing.B) {
				for b.Loop() {
					open(b, text)
				}
			})
			b.Run("save", func(b *testing.B) {
				_, file := open(b, text)
				for b.Loop() {
					saved(b, file)
				}
			})
		})
	}
}
