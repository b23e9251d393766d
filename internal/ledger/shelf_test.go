package ledger_test

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/sandbox"
)

func TestALargeAnswerIsWrittenNoFasterThanAPartitionTakes(t *testing.T) {
	org := sandbox.New(sandbox.Options{})
	org.DynamoDB().AddTable("answers")
	shelf := &ledger.Ledger{DB: org.DynamoDB(), Table: "answers", Clock: org.Clock}
	data := make([]byte, 8000<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it cannot fail, and what it gives cannot be packed

	began := org.Clock.Now()
	if err := shelf.Shelve(t.Context(), "large", data); err != nil {
		t.Fatal(err)
	}
	if took := org.Clock.Now().Sub(began); took < 8*time.Second || took > 20*time.Second {
		t.Errorf("8,000 KiB took %s of simulated time", took)
	}
	if got, err := shelf.Unshelve(t.Context(), "large"); err != nil || !bytes.Equal(got, data) {
		t.Errorf("read back %d bytes of %d: %v", len(got), len(data), err)
	}
}
