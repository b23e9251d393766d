package link

// View is how a link shows in the status tag of one of its VPCs. The zero value shows it as it is.
type View struct {
	// Bystander says that the VPC has no part in the link: someone else only asked for it. The tag leaves the link out.
	Bystander bool `json:"bystander,omitempty"`
	// Reason, if set, stands in for the link's reason, which could show something of a VPC that has not consented.
	Reason string `json:"reason,omitempty"`
	// Lacks says that the link is paused, and lacks something that is asked for. The tag does not count it as connected.
	Lacks bool `json:"lacks,omitempty"`
}

// Views are in the order of the link's ends.
type Views [2]View
