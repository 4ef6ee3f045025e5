//go:build conformance

package conformance

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/clitest"
	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/fixture"
)

// differences are the kinds of disagreement that docs/conformance.md gives a reason for. Any other fails the test.
var differences = []struct {
	name     string
	explains func(verdict) bool
}{
	{"A class names a type that is not served", func(v verdict) bool {
		return v.version.Kind.Name == "ClusterClass" && v.acceptedWithOnly(`^(unserved-version|unknown-kind): `)
	}},
	{"A v1beta1 reference is incomplete", func(v verdict) bool { return v.acceptedWithOnly(`^invalid-reference: \w+ needs `) }},
	{"A referenced kind is not installed", func(v verdict) bool { return strings.Contains(v.refusal, notInstalled) }},
	{"A provider's webhook may fill a field in", func(v verdict) bool {
		return strings.Contains(v.refusal, "Required value") && slices.ContainsFunc(v.findings, func(f finding.Finding) bool {
			return f.Severity == finding.Warning && strings.Contains(f.Message, "only if the provider's webhook fills it in")
		})
	}},
	{"An IPAddress differs from its claim", func(v verdict) bool {
		return strings.Contains(v.refusal, "the pool referenced by the claim")
	}},
	{"The status is malformed", func(v verdict) bool { return v.dueToStatus }},
}

// acceptedWithOnly matches each error as "rule: message".
func (v verdict) acceptedWithOnly(pattern string) bool {
	return v.refusal == "" && !slices.ContainsFunc(v.errors(), func(f finding.Finding) bool {
		return !regexp.MustCompile(pattern).MatchString(f.Rule + ": " + f.Message)
	})
}

func TestEveryDifferenceIsDocumented(t *testing.T) {
	page := fixture.Read(t, filepath.Join(clitest.Root(), "docs", "conformance.md"))
	for _, d := range differences {
		if !strings.Contains(page, "| "+d.name+" |") {
			t.Errorf("docs/conformance.md has no row for %q", d.name)
		}
	}
}
