package impact_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/feature/impact"
	"github.com/capi-ls/capi-ls/internal/feature/report"
)

// credential matches those of the fixtures, which all end in "-word", and the start of two of them in base64.
var credential = regexp.MustCompile(`(?i)-word|bG9naW4t|dG9rZW4t`)

func TestCases(t *testing.T) {
	fixture.Run(t, "testdata/*.txtar", func(t *testing.T, c *fixture.Case) {
		after := c.Units(t)
		result, err := impact.Compare(t.Context(), impact.Input{Before: c.Before(after), After: after, Asked: []string{c.Dir}})
		var out strings.Builder
		if err != nil || report.ImpactFormats["text"](&out, result) != nil {
			t.Fatal(err)
		}
		c.Golden(t, "impact", out.String())
		for name, write := range report.ImpactFormats {
			var out strings.Builder
			if err := write(&out, result); err != nil || credential.MatchString(out.String()) {
				t.Errorf("as %s: %v, or a credential is shown:\n%s", name, err, &out)
			}
		}
	})
}
