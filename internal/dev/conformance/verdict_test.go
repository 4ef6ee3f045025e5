//go:build conformance

package conformance

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rules/boot"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// verdict is what the cluster and capi-ls say of one creation or update.
type verdict struct {
	// kind is that of the object which was changed, or "" if there are several. change shows how.
	kind, change string
	isUpdate     bool
	refusal
	findings []placedFinding
	// mismatch says how the objects that the controller has made, or replaced, differ from what capi-ls expects.
	mismatch string
	// dueToStatus marks a disagreement that is gone once the mutant's status is left out.
	dueToStatus bool
}

// refusal is the cluster's answer. Its message is "" for an acceptance.
type refusal struct {
	message string
	// refused is the object that the API server did not take, or nil if it is a controller that fails.
	refused *object
}

// kept saves each check the decoding of the schemas.
var kept = new(engine.Cache)

// findingsIn checks some files. base is nil for a creation.
func findingsIn(ctx context.Context, units, base *build.Units, files ...*workspace.File) (found []placedFinding, err error) {
	report, err := engine.Check(ctx, units, files, engine.Options{Quick: true, Base: base, Cache: kept})
	kept.Trim()
	if len(report.Failures) > 0 {
		return nil, fmt.Errorf("capi-ls fails: %v", report.Failures)
	}
	for _, f := range report.Findings {
		if boot.Family.Find(f.Rule) == nil { // no node boots here, so the cluster has no verdict on those
			found = append(found, place(f))
		}
	}
	return found, err
}

func (v verdict) errors() []placedFinding {
	return slices.DeleteFunc(slices.Clone(v.findings), func(f placedFinding) bool { return f.severity != finding.Error })
}

const unexplained = "UNEXPLAINED"

func (v verdict) outcome() string {
	switch refused, reported := v.message != "", len(v.errors()) > 0; {
	case refused != reported || v.mismatch != "" || refused && v.isElsewhere():
	case !refused:
		return "agree: accepted"
	case v.refused == nil:
		return "agree: accepted, and then not reconciled"
	case strings.Contains(v.message, "webhook"):
		return "agree: refused by a webhook"
	default:
		return "agree: refused by the API server"
	}
	for _, d := range differences {
		if d.explains(v) {
			return "differ: " + d.name
		}
	}
	return unexplained
}

func (v verdict) String() string {
	description := fmt.Sprintf("%s\n  cluster: %.700s", v.change, cmp.Or(v.message, "accepted"))
	for _, f := range v.findings {
		if f.severity != finding.Info && f.rule != "variable-unused" {
			description += fmt.Sprintf("\n  %s %s at %s: %.300s", f.severity, f.rule, f.at.path, f.message)
		}
	}
	if v.mismatch != "" {
		description += fmt.Sprintf("\n  mismatch: %.1500s", v.mismatch)
	}
	return description
}

// tally fails the test for each verdict that is not explained, and shows how many there are of each outcome.
func tally(t *testing.T, what string, verdicts []verdict, perThousand func(caps) int) {
	counts, placed := map[string]int{}, 0
	for _, v := range verdicts {
		outcome := v.outcome()
		if counts[outcome]++; outcome == unexplained {
			t.Error(v)
		} else if *explain && !strings.HasPrefix(outcome, "agree") {
			t.Log(outcome, v)
		}
		if v.isAtNamedField() {
			placed++
		}
	}
	for _, complaint := range pastCaps(counts, len(verdicts), perThousand) {
		t.Error(complaint)
	}
	t.Logf("%d %s on %s, from seed %d:", len(verdicts), what, running().Version(), *seed)
	for _, outcome := range manifest.Keys(counts) {
		t.Logf("%6d  %s", counts[outcome], outcome)
	}
	t.Logf("%6d  of the refusals name a field or a patch, and an error is there", placed)
}
