package world

import (
	"fmt"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/network"
)

// Describe says where a VPC's option is written, as in "peerage:cidrs:db on 111111111111/us-east-1/vpc-0abc1234".
func (s Source) Describe(option intent.Name, vpc network.Place) string {
	switch {
	case s.Declared:
		return fmt.Sprintf("`%s` of %s in the peering's entry", option, vpc.ID)
	case s.Label != "":
		key := fmt.Sprintf("peerage:%s:%s", option, s.Label)
		return fmt.Sprintf("%s on %s", network.AsWord(key), vpc)
	}
	return fmt.Sprintf("peerage:%s on %s", option, vpc)
}
