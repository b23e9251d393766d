// Package networks tries random transit networks of several regions, with reused ranges, egress, inspection and deny rules.
// The sandbox's packets judge them against what `propagate` says, after each of several changes to the config and the VPCs, and
// after every write in between. A third of them have stale reads, failing calls and runs that die. Nothing here shares code with package layout.
// TestThePlanOfARandomNetworkComesTrue holds each `plan` of such a network against the sweep that follows it.
//
//	go test ./test/networks                             a few seeds and crash points
//	go test ./test/networks -timeout 1h -long           300 seeds, and a crash before and after every write of one network's life
//	go test ./test/networks -run Random -seed 17 -v     one seed, with its configs
package networks
