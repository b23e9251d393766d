package world

import (
	"errors"
	"strings"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
)

// The accounts of web and db are listed in the config, and that of partner is external.
var (
	web     = network.Scope{Account: "111111111111", Region: "us-east-1"}.At("vpc-0aaa1111")
	db      = network.Scope{Account: "222222222222", Region: "eu-west-1"}.At("vpc-0bbb2222")
	replica = db.At("vpc-0ccc3333")
	partner = network.Scope{Account: "999999999999", Region: "us-west-2"}.At("vpc-0fff9999")

	denied = &facts.Answer{Err: errors.New("access denied")}
)

const baseConfig = `
version: 1
hub: {account: 111111111111, region: us-east-1}
regions: [us-east-1, eu-west-1]
accounts: [111111111111, 222222222222]
`

// answers are facts that a case adds or replaces.
type answers map[facts.Query]*facts.Answer

func vpcsIn(s network.Scope) facts.Query { return facts.Query{Topic: facts.VPCs, Scope: s} }

// newWorld has web, db and replica, and nothing else unless `more` says so. Tags are written "key = value; key = value".
func newWorld(moreConfig, webTags string, more answers) World {
	store := &facts.Store{Wide: true}
	w := World{Config: must(config.Parse([]byte(baseConfig + moreConfig))), Facts: store.View()}
	for _, listed := range w.Config.Accounts {
		for _, scope := range w.ScopesOf(listed.ID) {
			store.Put(vpcsIn(scope), &facts.Answer{})
		}
	}
	store.Put(vpcsIn(web.Scope), &facts.Answer{VPCs: []network.VPC{vpcWith(web, "Env = prod; "+webTags)}})
	store.Put(vpcsIn(db.Scope), &facts.Answer{VPCs: []network.VPC{vpcWith(db, "Env = prod; Name = db"), vpcWith(replica, "Env = prod")}})
	for q, a := range more {
		store.Put(q, a)
	}
	return w
}

func vpcWith(at network.Place, tags string) network.VPC {
	vpc := network.VPC{Place: at, Tags: network.Tags{}}
	for tag := range strings.SplitSeq(tags, "; ") {
		if key, value, found := strings.Cut(tag, " = "); found {
			vpc.Tags[key] = value
		}
	}
	return vpc
}

func ref(text string) network.Ref { return must(network.ParseRef(text, network.KindVPC)) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// says reports whether an error has this text in it. No text stands for no error.
func says(err error, text string) bool {
	if err == nil {
		return text == ""
	}
	return text != "" && strings.Contains(err.Error(), text)
}
