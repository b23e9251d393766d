package dispatch

import (
	"context"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/world"
)

const (
	// statusWriters is how many VPCs are tagged at once.
	statusWriters = 16
	// maxStatusWrites is how often one run writes a VPC's tag while other runs keep changing its links.
	maxStatusWrites = 3
)

// statusWrite is a VPC as it is now, with the digest that its tag is to get. The VPC is zero if it cannot be read.
type statusWrite struct {
	vpc    network.VPC
	digest string
}

// statusResult has the two ways in which a write can fail.
type statusResult struct {
	// refused is AWS's error. It is reported, and stops nothing.
	refused error
	// ledgerErr fails the step.
	ledgerErr error
}

// writeStatuses writes the tags that differ from what they should say.
func (r *run) writeStatuses(ctx context.Context, jobs []steps.StatusJob) error {
	writes, err := steps.DecideEach(ctx, r.Loader, jobs, prepareStatus)
	if err != nil {
		return err
	}
	results := make([]statusResult, len(writes))
	r.Clock.Each(len(writes), statusWriters, func(i int) { results[i] = r.writeStatus(ctx, writes[i]) })
	for _, result := range results {
		if result.ledgerErr != nil {
			return result.ledgerErr
		}
		if result.refused != nil {
			r.Log.WarnContext(ctx, "status tag not written", "error", result.refused.Error())
			r.Report(result.refused)
		}
	}
	return nil
}

func prepareStatus(w world.World, job steps.StatusJob) statusWrite {
	vpc, found := taggableVPC(w, job.VPC)
	if !found {
		return statusWrite{}
	}
	// If another run has written a digest meanwhile, ours replaces it only if it is the true one.
	tagged := taggedDigest(vpc)
	overtaken := tagged != job.Was && tagged != job.Digest
	if overtaken && currentDigest(w, vpc) != job.Digest {
		return statusWrite{vpc: vpc}
	}
	return statusWrite{vpc: vpc, digest: job.Digest}
}

// writeStatus reads the ledger again after each write, so that of two runs that race, the last leaves the truth.
func (r *run) writeStatus(ctx context.Context, write statusWrite) statusResult {
	vpc := write.vpc
	if vpc.ID == "" {
		return statusResult{}
	}
	written := vpc.Tags[network.StatusTag]
	for range maxStatusWrites {
		links, _, err := r.Ledger.Entries(ctx, link.OwnerAt(vpc.Place))
		if err != nil {
			return statusResult{ledgerErr: err}
		}
		value := statusValue(r.Config, vpc, links, write.digest)
		if value == written {
			break
		}
		if err := r.Cloud.SetStatus(ctx, vpc.Place, value); err != nil {
			return statusResult{refused: err}
		}
		written = value
	}
	return statusResult{}
}
