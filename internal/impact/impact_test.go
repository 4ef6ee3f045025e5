package impact_test

import (
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/fixture"
	"github.com/capi-ls/capi-ls/internal/impact"
	"github.com/capi-ls/capi-ls/internal/report"
)

func TestCases(t *testing.T) {
	fixture.Run(t, "testdata/*.txtar", func(t *testing.T, c *fixture.Case) {
		after := c.Units(t)
		clusters, err := impact.Compare(t.Context(), c.Before(after), after, []string{c.Dir})
		var out strings.Builder
		if err != nil || report.ImpactFormats["text"](&out, clusters) != nil {
			t.Fatal(err)
		}
		c.Golden(t, "impact", out.String())
	})
}
