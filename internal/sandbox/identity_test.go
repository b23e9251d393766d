package sandbox

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/peerage/peerage/internal/cloud"
)

func TestSTSTakes600CallsASecondFromOneCaller(t *testing.T) {
	o := New(Options{Throttle: true, Latency: -1})
	o.Account("111111111111")
	assume := func() string {
		in := &sts.AssumeRoleInput{RoleArn: new("arn:aws:iam::111111111111:role/" + MemberRole), RoleSessionName: new("test")}
		return code(o.STS(cloud.Identity{}, o.Region).AssumeRole(t.Context(), in))
	}
	for range 2 {
		for range 600 {
			want(t, assume(), "")
		}
		want(t, assume(), "Throttling")
		o.Clock.Advance(time.Second)
	}
}
