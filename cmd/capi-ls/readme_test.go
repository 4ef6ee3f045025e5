package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

func TestTheReadmeShowsWhatTheDemoPrints(t *testing.T) {
	u := newUser(t, nil)
	u.dir = clitest.Root()
	sample := "$ capi-ls check demo\n" + u.run("check demo", 1) + "```"
	if !strings.Contains(fixture.Read(t, filepath.Join(u.dir, "README.md")), sample) {
		t.Errorf("README.md does not have:\n%s", sample)
	}
}
