package cloud

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
)

// retag sets and deletes the change's tags on its target. A tag is deleted only if it still has our value.
func (w writer) retag(ctx context.Context) (err error) {
	if len(w.Tags) > 0 {
		_, err = w.ec2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{w.Target}, Tags: fromTags(w.Tags)})
	}
	if err == nil && len(w.Untag) > 0 { // with no tags, DeleteTags would delete them all
		_, err = w.ec2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{w.Target}, Tags: fromTags(w.Untag)})
	}
	return err
}
