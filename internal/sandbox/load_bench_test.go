package sandbox

import (
	"fmt"
	"strings"
	"testing"
)

func repeated(n int, line func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

func smallBlock(i int) string { return fmt.Sprintf("10.%d.%d.%d/28", i>>12, i>>4&255, i&15<<4) }

func manyVPCs(n int) string {
	return "vpcs:\n" + repeated(n, func(i int) string {
		return fmt.Sprintf("- {name: v%d, account: 111111111111, cidr: %s, subnets: [{cidr: %[2]s}]}", i, smallBlock(i))
	})
}

// wideFiles have n of one thing. Those that are refused are refused only at the end.
var wideFiles = []struct {
	name    string
	refused bool
	text    func(n int) string
}{
	{"tags", true, func(n int) string {
		return oneVPC + "    tags:\n" + repeated(n, func(i int) string { return fmt.Sprintf("      k%d: v", i) })
	}},
	{"unknown keys", true, func(n int) string { return repeated(n, func(i int) string { return fmt.Sprintf("k%d: v", i) }) }},
	{"keys in braces", true, func(n int) string {
		return "{" + strings.ReplaceAll(repeated(n, func(i int) string { return fmt.Sprintf("k%d: v,", i) }), "\n", " ") + "}"
	}},
	{"accounts", false, func(n int) string {
		return "accounts:\n" + repeated(n, func(i int) string { return fmt.Sprintf("- {id: %012d}", i) })
	}},
	{"peerings by name", false, func(n int) string {
		return manyVPCs(n) + "peerings:\n" + repeated(n-1, func(i int) string { return fmt.Sprintf("- {requester: v%d, accepter: v%d}", i, i+1) })
	}},
	{"attachments and their routes", false, func(n int) string {
		return manyVPCs(n) + "gateways:\n- tables: [t]\n  attachments:\n" +
			repeated(n, func(i int) string { return fmt.Sprintf("  - {vpc: v%d, associate: t, propagate: [t]}", i) }) + "  routes:\n" +
			repeated(n, func(i int) string { return fmt.Sprintf("  - {table: t, to: %s, via: v%d}", smallBlock(i), i) })
	}},
	{"routes of one table", false, func(n int) string {
		return oneVPC + "    tables:\n    - name: main\n      routes:\n" +
			repeated(n, func(i int) string { return fmt.Sprintf("      - {to: %s, via: igw-0abc1234}", smallBlock(i)) })
	}},
	{"groups and their hosts", false, func(n int) string {
		return oneVPC + "    subnets: [{cidr: 10.1.0.0/16}]\n    groups:\n" + repeated(n, func(i int) string { return fmt.Sprintf("    - {name: g%d}", i) }) +
			"    interfaces:\n" + repeated(n, func(i int) string { return fmt.Sprintf("    - {groups: [g%d]}", i) })
	}},
}

// BenchmarkLoad shows whether loading takes time in proportion to the file: the time for an item should not grow with their number.
func BenchmarkLoad(b *testing.B) {
	for _, wide := range wideFiles {
		for _, n := range []int{6000, 60_000} {
			b.Run(fmt.Sprint(wide.name, "/", n), func(b *testing.B) {
				data := []byte(wide.text(n))
				for b.Loop() {
					if _, err := Parse(data); (err != nil) != wide.refused {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/item")
			})
		}
	}
}
