// Package plan has what every kind of link needs to turn wishes, what AWS shows and what the
// ledger has into a list of changes. It makes no AWS call. Each kind has a package below this
// one, and package planner is the way in for callers.
//
// Every link is planned in the same moves:
//
//  1. Admit. The kind says who asks and who consents, and Builder.Judge gives a Verdict
//     (admit.go). A link that is not admitted is either frozen, which leaves it as it is,
//     or withdrawn (withdraw.go).
//  2. Build. The kind names each resource that should exist, and the Builder adds those that
//     do not (builder.go, with routes.go, rules.go and ramshare.go).
//  3. Prune. Each claimed resource that was not named is removed (prune.go).
//
// Any error in the second move freezes the link: its changes are discarded, and the third move
// is skipped. That is why a bad tag or a failed read never removes anything.
//
// Taking away never waits for adding, though. So a link that is frozen, in its grace period or held by the
// brake gets one more move, Restrict, which removes what is cleanly known to be withdrawn (restrict.go).
//
// A read that is yet to be made returns an error too, and the whole plan is made again once it has
// been (see package facts). So code that needs several facts asks for all before it checks any.
package plan
