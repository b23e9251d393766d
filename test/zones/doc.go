// Package zones tries the links between VPCs and private hosted zones under crashes, races and faults.
// A small model of what owners and operators have written judges every write to Route 53, and the zones and states at rest.
// It goes by docs/zones.md, and shares no code with the planner.
//
//	go test ./test/zones                                   a few histories and crash points
//	go test ./test/zones -timeout 1h -long                 every crash point, and many histories
//	go test ./test/zones -run Histories -seeds 500 -first 20000
//	go test ./test/zones -run Histories -seed 17 -v        one history, with its journal
package zones
