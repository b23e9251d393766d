package steps

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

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
	inv.Shelved = answerName(data)
	return inv.Shelf.Shelve(ctx, inv.Shelved, data)
}

// answerPrefix starts the name of a shelved answer. The first release named them otherwise.
const answerPrefix = "sha256-"

// answerName is the digest of an answer. It travels in the execution's output, which nobody else can write,
// so whoever asked can tell that the shelf still has that very answer.
func answerName(data []byte) string { return fmt.Sprintf("%s%x", answerPrefix, sha256.Sum256(data)) }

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
		if strings.HasPrefix(output.Shelved, answerPrefix) && answerName(data) != output.Shelved {
			return answer, errors.New("the stored answer is not the one that was given: it has expired, or has been changed. Run the command again")
		}
	}
	err = json.Unmarshal(data, &answer)
	return answer, err
}
