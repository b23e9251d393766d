package steps

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/peerage/peerage/internal/link"
)

// maxAnswer is the largest answer that goes into an execution's output.
const maxAnswer = 128 << 10

// Respond puts an answer into the Run, or on the shelf if it is too large.
func Respond[Answer any](ctx context.Context, inv *Invocation, answer Answer) error {
	data, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	if len(data) <= maxAnswer {
		inv.Answer = data
		return nil
	}
	inv.Shelved = inv.ShelfName()
	return inv.Shelf.Shelve(ctx, inv.Shelved, data)
}

// ShelfName returns a name that no other execution uses, and no other try of this step.
func (inv *Invocation) ShelfName() string {
	return fmt.Sprintf("%s-%d", link.Digest(inv.Execution), inv.Clock.Now().UnixNano())
}

// AnswerOf decodes an execution's answer, from its output or from the shelf.
func AnswerOf[Answer any](ctx context.Context, output Run, shelf Shelf) (answer Answer, err error) {
	data := []byte(output.Answer)
	if output.Shelved != "" {
		data, err = shelf.Unshelve(ctx, output.Shelved)
		if err != nil {
			return answer, err
		}
	}
	err = json.Unmarshal(data, &answer)
	return answer, err
}
