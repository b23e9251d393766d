// Package networks tries random transit networks of several regions, with reused ranges, egress, inspection and deny rules.
// The sandbox's packets judge them against what `propagate` says, after each of several changes to the config, and after every
// call in between. Nothing here shares code with package layout.
//
//	go test ./test/networks              a few seeds
//	go test ./test/networks -long        300 seeds
//	go test ./test/networks -seed 17 -v  one, with its configs
package networks
