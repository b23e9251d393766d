// Package soak runs the real definition, steps and ledger on the sandbox under crashes, races and faults,
// and judges them by a small model of the contract that shares no code with the planner.
//
// There are two families of random histories. Those of TestHistories have few features, and every race and fault.
// Those of TestEstateHistories have OUs, a vendor, IPv6, static routes, an egress VPC, the brake, adoption and release.
// They judge deny rules, withdrawals and states by the packets. TestThePlansOfEstatesComeTrue holds each `plan` of an estate against the sweep that follows it.
//
//	go test ./test/soak                              a quick slice of everything
//	go test ./test/soak -v -timeout 1h -long         every crash point, 12,000 histories, and the mutants
//	go test ./test/soak -run Histories -seeds 500 -first 20000
//	go test ./test/soak -run TestHistories -seed 12  replays one history, with its whole trace
//	go test ./test/soak -run Crash/share/connect -point 17
package soak
