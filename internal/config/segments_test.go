package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestANetworkHasALimitOfSegments(t *testing.T) {
	text := "version: 1\nhub: {account: \"111111111111\", region: us-east-1}\ntransit:\n core:\n  segments:\n"
	for i := range maxSegments {
		text += fmt.Sprintf("   s%d: {}\n", i)
	}
	if _, err := Parse([]byte(text)); err != nil {
		t.Fatal(err)
	}
	if _, err := Parse([]byte(text + "   more: {}\n")); err == nil || !strings.Contains(err.Error(), "limited to 1000 segments") {
		t.Errorf("got %v", err)
	}
}
