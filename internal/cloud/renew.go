package cloud

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/network"
)

// renewalPoll is how often a call looks whether another has finished renewing their session.
const renewalPoll = 20 * time.Millisecond

// renewal is the one attempt to replace a session. The Cloud's mutex guards it.
type renewal struct {
	started, done bool
	fresh         *Session
	err           error
}

// use makes calls in a region. A role that is deleted and made again voids its sessions, so
// if AWS refuses the credentials, the session is dropped and the calls are made once more in a fresh one.
func (s *Session) use(ctx context.Context, region network.Region, calls func(*Session) error) error {
	err := calls(s)
	if !credentialsRefused(err) {
		if err == nil {
			s.noteShut(region, false)
		}
		return err
	}
	if !s.Identity.Keys.HasKeys() || s.isShut(region) {
		return err
	}
	fresh, err := s.renew(ctx)
	if err != nil {
		return err
	}
	err = calls(fresh)
	fresh.noteShut(region, credentialsRefused(err))
	return err
}

func credentialsRefused(err error) bool { return slices.Contains(badCredentials, Code(err)) }

func (s *Session) isShut(region network.Region) bool {
	s.cloud.mu.Lock()
	defer s.cloud.mu.Unlock()
	return s.shut[region]
}

func (s *Session) noteShut(region network.Region, shut bool) {
	s.cloud.mu.Lock()
	defer s.cloud.mu.Unlock()
	if shut {
		s.shut[region] = true
	} else {
		delete(s.shut, region)
	}
}

// renew returns the session that takes this one's place. However many calls ask, the account is entered once.
func (s *Session) renew(ctx context.Context) (*Session, error) {
	if s.startRenewal() {
		s.finishRenewal(s.cloud.Enter(ctx, s.key.account, s.key.name))
	}
	for {
		s.cloud.mu.Lock()
		r := s.renewal
		s.cloud.mu.Unlock()
		if r.done {
			return r.fresh, r.err
		}
		// The wait goes by the clock, because a simulated one stands still while anything blocks on a lock.
		if err := s.cloud.Clock.Sleep(ctx, renewalPoll); err != nil {
			return nil, explain("cannot enter account "+string(s.key.account), string(s.key.account), err)
		}
	}
}

// startRenewal drops the session from the cache, and reports whether the caller is the first to ask.
func (s *Session) startRenewal() bool {
	s.cloud.mu.Lock()
	defer s.cloud.mu.Unlock()
	if s.cloud.sessions[s.key] == s {
		delete(s.cloud.sessions, s.key)
	}
	first := !s.renewal.started
	s.renewal.started = true
	return first
}

func (s *Session) finishRenewal(fresh *Session, err error) {
	s.cloud.mu.Lock()
	defer s.cloud.mu.Unlock()
	s.renewal = renewal{started: true, done: true, fresh: fresh, err: err}
	if err == nil {
		maps.Copy(fresh.shut, s.shut)
	}
}
