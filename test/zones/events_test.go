package zones

import (
	"testing"
	"time"
)

// announced are the moves of which an event tells.
var announced = []func(*estate){
	(*estate).askForZone, (*estate).stopAsking, (*estate).swapZone, (*estate).changeAllow, (*estate).changeSegment,
	(*estate).disassociateByHand, (*estate).toggleFirstVPC, (*estate).deleteZone, (*estate).replaceVPC, (*estate).switchOffOrOn,
}

// TestEventsNeedNoSweep is for a calm cloud, with no grace period and no brake.
func TestEventsNeedNoSweep(t *testing.T) {
	eachSeed(t, 4, 100, func(e *estate) {
		e.StaleRate = 0
		e.design.grace = 0
		e.design.maxRemovals = 100
		e.changeEntries()
		for range 8 {
			e.rest()
			pick(e.random, announced)(e)
			e.deliverAll()
			e.checkAssociations()
		}
	})
}

// deliverAll runs the events side by side, and then those that the runs have caused.
func (e *estate) deliverAll() {
	for events := e.TakeEvents(); len(events) > 0; events = e.TakeEvents() {
		for _, event := range events {
			e.start(string(event), 0)
		}
		e.Clock.Wait()
		e.Clock.Advance(time.Minute)
	}
}

func (e *estate) checkAssociations() {
	e.catchUp(e.Clock.Now())
	for _, p := range e.pairs() {
		if problem := e.wrongAssociation(p, e.stance(p)); problem != "" {
			e.fail("%s after its events: %s %s\n%s", problem, p.key().ID(), p, e.Status())
		}
	}
}
