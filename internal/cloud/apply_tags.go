package cloud

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ram"

	"github.com/peerage/peerage/internal/network"
)

// retag sets and deletes the change's tags on its target. A tag is deleted only if it still has our value.
func (w writer) retag(ctx context.Context) (err error) {
	if w.onlyUnmarks() {
		return w.unmark(ctx)
	}
	if len(w.Tags) > 0 {
		_, err = w.ec2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{w.Target}, Tags: fromTags(w.Tags)})
	}
	if err == nil && len(w.Untag) > 0 { // with no tags, DeleteTags would delete them all
		_, err = w.ec2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{w.Target}, Tags: fromTags(w.Untag)})
	}
	return err
}

// onlyUnmarks reports whether the change does nothing but take the link's tag off, as a release does.
func (w writer) onlyUnmarks() bool {
	return len(w.Tags) == 0 && len(w.Untag) == 1 && w.Untag[network.LinkTag] != ""
}

// unmark takes the link's tag off a connection, an attachment or a share. One that is gone has no tag, so that is no error.
func (w writer) unmark(ctx context.Context) (err error) {
	if arn.IsARN(w.Target) {
		_, err = w.session.RAM(w.Of.Region).UntagResource(ctx, &ram.UntagResourceInput{ResourceShareArn: &w.Target, TagKeys: []string{network.LinkTag}})
	} else {
		_, err = w.ec2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{w.Target}, Tags: fromTags(w.Untag)})
	}
	if code := Code(err); strings.HasSuffix(code, ".NotFound") || code == "UnknownResourceException" {
		return nil
	}
	return err
}
