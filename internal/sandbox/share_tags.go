package sandbox

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ram"
	"github.com/aws/aws-sdk-go-v2/service/ram/types"

	"github.com/peerage/peerage/internal/network"
)

// Tags returns a copy of the share's tags.
func (s *Share) Tags() network.Tags {
	tags := network.Tags{}
	for _, tag := range s.tags {
		tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return tags
}

func (cl *client) UntagResource(ctx context.Context, in *ram.UntagResourceInput, _ ...func(*ram.Options)) (*ram.UntagResourceOutput, error) {
	return do(ctx, cl, "UntagResource", in, nil, func(c *Call) (*ram.UntagResourceOutput, error) {
		if in.ResourceArn != nil {
			return nil, unsupported("tags on a managed permission")
		}
		s, err := c.share(aws.ToString(in.ResourceShareArn))
		if err != nil {
			return nil, err
		}
		s.tags = without(s.tags, func(tag types.Tag) bool { return slices.Contains(in.TagKeys, aws.ToString(tag.Key)) })
		return &ram.UntagResourceOutput{}, nil
	})
}
