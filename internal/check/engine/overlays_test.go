package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

func TestFaultInARandomLayerIsFoundOnItsLine(t *testing.T) {
	const planted = "base46"
	for seed := range 120 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			overlays := fixture.RandomOverlays(fixture.Seeded(seed), planted)
			units := fixture.Units(t, fixture.Dir(t, overlays.Texts))
			findings := check(t, units, nil)
			if len(findings) != 1 {
				t.Fatalf("got %d findings, want one: %v\n%v", len(findings), rulesFound(t, units, nil), overlays.Texts)
			}
			f := findings[0]
			line := f.File.Text[text.LineStart(f.File.Text, f.Span.Start):text.LineEnd(f.File.Text, f.Span.Start)]
			// A generator's KEY=VALUE is not the field's own text, so it has no fix.
			if !strings.Contains(line, planted) || (f.Fixes == nil) != strings.Contains(line, "=") {
				t.Fatalf("%s: %d fixes on %q: %s\n%v", where(f.File, f.Span), len(f.Fixes), line, f.Message, overlays.Texts)
			}
			if f.Fixes != nil && len(check(t, applied(t, units, "the fix", f.Fixes[0]), nil)) > 0 {
				t.Errorf("the fix at %s leaves a finding", where(f.File, f.Span))
			}
		})
	}
}
