package ledger

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

func randomWord(random *rand.Rand, letters string, length int) string {
	var word strings.Builder
	for range length {
		word.WriteByte(letters[random.IntN(len(letters))])
	}
	return word.String()
}

const lower = "abcdefghijklmnopqrstuvwxyz"

// largeOrganization has 10,000 accounts with random ids, in 500 OUs that are three deep.
func largeOrganization(random *rand.Rand, name func() string) *network.Organization {
	org := &network.Organization{ID: "o-ab12cd34ef", Members: map[network.Account]network.Member{}, Above: map[network.Unit][]network.Unit{}, Names: network.Names{}}
	for i := range 500 {
		unit := network.Unit("ou-ab12-" + randomWord(random, lower+"0123456789", 8))
		org.Above[unit] = []network.Unit{org.ID}
		if i >= 10 {
			parent := org.Units[i/10]
			org.Above[unit] = append(slices.Clone(org.Above[parent]), parent)
		}
		org.Units = append(org.Units, unit)
		org.Names.Put(string(unit), name())
	}
	for range 10000 {
		id, unit := randomWord(random, "0123456789", 12), org.Units[random.IntN(len(org.Units))]
		org.Members[network.Account(id)] = network.Member{Units: append(slices.Clone(org.Above[unit]), unit)}
		org.Names.Put(id, name())
	}
	return org
}

func TestAnOrganizationOfTenThousandAccountsFitsWithItsNames(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var words []string
	for range 2000 {
		words = append(words, randomWord(random, lower, 4+random.IntN(7)))
	}
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	for kind, name := range map[string]func() string{
		"usual": func() string {
			return fmt.Sprintf("%s-%s-%s-%s", pick(words[:40]), pick(words), pick(words), pick([]string{"prod", "staging", "dev"}))
		},
		"longest": func() string { return randomWord(random, lower+"0123456789", 50) },
	} {
		t.Run(kind, func(t *testing.T) {
			l, sim := newLedger(t)
			org := largeOrganization(random, name)
			sim.Before(func(c *sandbox.Call) error {
				if put, ok := c.Input.(*dynamodb.PutItemInput); ok {
					if packed, ok := put.Item["packed"].(*types.AttributeValueMemberB); ok {
						t.Logf("an item of %d KiB", len(packed.Value)>>10)
						if len(packed.Value) > 300<<10 {
							t.Error("that leaves too little of the 400 KB that DynamoDB takes")
						}
					}
				}
				return nil
			})
			if err := l.SetSnapshot(t.Context(), Snapshot{At: sim.Clock.Now(), Organization: org}); err != nil {
				t.Fatal(err)
			}
			if stored := must(l.Snapshot(t.Context())).Organization; len(stored.Members) != 10000 || !maps.Equal(stored.Names, org.Names) {
				t.Errorf("%d accounts and %d names came back", len(stored.Members), len(stored.Names))
			}
		})
	}
}
