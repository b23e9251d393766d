package link

import (
	"fmt"
	"strings"
)

const (
	maxReason       = 2000
	reasonSeparator = "; "
)

// JoinReasons makes one reason of several. It leaves out empty and repeated ones, and counts those that do not fit.
func JoinReasons(reasons ...string) string {
	var kept []string
	var length, leftOut int
	seen := map[string]bool{"": true}
	for _, reason := range reasons {
		if seen[reason] {
			continue
		}
		seen[reason] = true
		if length > 0 && length+len(reason) > maxReason {
			leftOut++
			continue
		}
		kept = append(kept, reason)
		length += len(reason)
	}
	if leftOut > 0 {
		kept = append(kept, fmt.Sprintf("and %d more", leftOut))
	}
	return strings.Join(kept, reasonSeparator)
}
