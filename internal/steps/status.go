package steps

import (
	"context"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/world"
)

// StatusJob is a VPC whose status tag may be out of date.
type StatusJob struct {
	VPC network.Place `json:"vpc"`
	// Digest is of the VPC as it was when all of its links were planned. If they were not, it is empty and the tag keeps its own.
	Digest string `json:"digest,omitempty"`
	// Was is the digest that the tag had then.
	Was string `json:"was,omitempty"`
}

// unknownDigest is in the tag of a VPC that Peerage has not yet seen whole.
const unknownDigest = "-"

func (s *Steps) writesStatus() bool { return s.Config.StatusTags && !s.Config.Observe }

// managedVPC returns a VPC that Peerage can read.
func managedVPC(w world.World, at network.Place) (network.VPC, bool) {
	if !w.Manages(at.Scope) {
		return network.VPC{}, false
	}
	if vpcs, _ := w.Facts.VPCs(at); len(vpcs) > 0 {
		return vpcs[0], true
	}
	return network.VPC{}, false
}

func tagDigest(vpc network.VPC) string {
	status, _ := link.ParseStatus(vpc.Tags[network.StatusTag])
	return status.Digest
}

// currentDigest is empty if the VPC's tables cannot be read.
func currentDigest(w world.World, vpc network.VPC) string {
	tables, err := w.Facts.Tables(vpc.Place)
	if err != nil {
		return ""
	}
	return link.DigestOf(vpc, tables)
}

// statusValue is empty for a VPC that takes no part.
func (s *Steps) statusValue(vpc network.VPC, entries []link.Entry, digest string) string {
	if len(entries) == 0 && (!intent.TakesPart(vpc.Tags) || intent.ParseVPC(s.Config, vpc.Scope, vpc.Tags).Disabled) {
		return ""
	}
	if digest == "" {
		if digest = tagDigest(vpc); digest == "" {
			digest = unknownDigest
		}
	}
	return link.StatusOf(entries, digest).String()
}

// examineStaleEnds adds the links of each far end whose tag has an old digest, so that it can be given the new one.
func (r *run) examineStaleEnds(ctx context.Context, s *survey) error {
	if !r.writesStatus() || r.Everything || r.Action == intent.ActionRelease { // a release changes no network, not even for another link
		return nil
	}
	var stale []network.Place
	err := r.one(ctx, func(w world.World) {
		stale = nil
		for i := range s.links {
			for _, end := range s.links[i].Key.Ends {
				if s.examined[end] || !s.links[i].hasWork(w.Now) {
					continue
				}
				if vpc, ok := managedVPC(w, end); ok && currentDigest(w, vpc) != tagDigest(vpc) {
					stale = append(stale, end)
				}
			}
		}
	})
	if err != nil {
		return err
	}
	return r.extend(ctx, s, stale, nil)
}

// statusJobs lists the ends of the links that are about to run, and the examined VPCs whose tags are wrong.
func (r *run) statusJobs(ctx context.Context, s *survey, jobs []Job) ([]StatusJob, error) {
	if !r.writesStatus() {
		return nil, nil
	}
	running := map[network.Place]bool{}
	for vpc := range s.examined {
		running[vpc] = false
	}
	for _, job := range jobs {
		for _, end := range job.Link.Ends {
			running[end] = true
		}
	}
	places := slices.SortedFunc(maps.Keys(running), network.Place.Compare)
	all := make([]StatusJob, len(places))
	err := r.each(ctx, len(places), func(i int, w world.World) {
		all[i] = StatusJob{}
		vpc, ok := managedVPC(w, places[i])
		entries, _ := w.Facts.Entries(link.OwnerAt(places[i]))
		if !ok || !running[vpc.Place] && r.statusValue(vpc, entries, "")+vpc.Tags[network.StatusTag] == "" {
			return
		}
		job := StatusJob{VPC: vpc.Place, Was: tagDigest(vpc)}
		if s.examined[vpc.Place] {
			if _, err := planner.AskedBy(w, vpc.Place); err == nil {
				job.Digest = currentDigest(w, vpc)
			}
		}
		if running[vpc.Place] || r.statusValue(vpc, entries, job.Digest) != vpc.Tags[network.StatusTag] {
			all[i] = job
		}
	})
	return slices.DeleteFunc(all, func(job StatusJob) bool { return job.VPC.ID == "" }), err
}

// writeStatuses writes the tags that differ. One that cannot be written is a problem, and stops nothing.
func (r *run) writeStatuses(ctx context.Context) error {
	vpcs, digests := make([]network.VPC, len(r.Statuses)), make([]string, len(r.Statuses))
	err := r.each(ctx, len(vpcs), func(i int, w world.World) {
		job := r.Statuses[i]
		vpcs[i], _ = managedVPC(w, job.VPC)
		digests[i] = job.Digest
		// If another run wrote a digest meanwhile, ours replaces it only if it is the true one.
		if now := tagDigest(vpcs[i]); vpcs[i].ID != "" && now != job.Was && now != job.Digest && currentDigest(w, vpcs[i]) != job.Digest {
			digests[i] = ""
		}
	})
	if err != nil {
		return err
	}
	refusals, failures := make([]error, len(vpcs)), make([]error, len(vpcs))
	r.Clock.Each(len(vpcs), 16, func(i int) {
		if vpcs[i].ID != "" {
			refusals[i], failures[i] = r.writeStatus(ctx, vpcs[i], digests[i])
		}
	})
	for i := range vpcs {
		if failures[i] != nil {
			return failures[i]
		}
		if refusals[i] != nil {
			r.log.WarnContext(ctx, "status tag not written", "error", refusals[i].Error())
			r.problem(refusals[i])
		}
	}
	return nil
}

// writeStatus reads the ledger again after each write, so that of two runs that race, the last leaves the truth.
func (r *run) writeStatus(ctx context.Context, vpc network.VPC, digest string) (refusal, failure error) {
	written := vpc.Tags[network.StatusTag]
	for range 3 {
		entries, _, err := r.Ledger.Entries(ctx, link.OwnerAt(vpc.Place))
		value := r.statusValue(vpc, entries, digest)
		if err != nil || value == written {
			return nil, err
		}
		if err = r.Cloud.SetStatus(ctx, vpc.Place, value); err != nil {
			return err, nil
		}
		written = value
	}
	return nil, nil
}
