//go:build conformance

package conformance

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

// caps are how often a difference may be met in a thousand verdicts on single objects, and on topologies. Each is about twice the
// highest rate of the runs in docs/dev/conformance.md, or a low guess for one that they did not meet.
type caps struct{ objects, topologies int }

func onObjects(c caps) int    { return c.objects }
func onTopologies(c caps) int { return c.topologies }

// differences are the kinds of disagreement that docs/dev/conformance.md gives a reason for. Any other fails the test, and so
// does one that is met more often than its cap, so that a new disagreement cannot hide behind an old reason.
var differences = []struct {
	name string
	caps
	explains func(verdict) bool
}{
	{"A class names a type that is not served", caps{5, 10}, func(v verdict) bool {
		return v.kind == "ClusterClass" && v.acceptedWithOnly(`^(unserved-version|unknown-kind): `)
	}},
	{"A patch has no definitions", caps{2, 10}, func(v verdict) bool {
		return v.kind == "ClusterClass" && v.acceptedWithOnly(`^invalid-patch: .* has no definitions`)
	}},
	{"A topology's version is not semantic", caps{2, 10}, func(v verdict) bool {
		return v.kind == "Cluster" && !running().IsLinked() && v.acceptedWithOnly(`^invalid-version: `)
	}},
	{"A v1beta1 reference is incomplete", caps{18, 10}, func(v verdict) bool {
		return v.acceptedWithOnly(`^invalid-reference: \w+ needs |failed to parse apiVersion`)
	}},
	{"A referenced kind is not installed", caps{20, 0}, func(v verdict) bool {
		return v.says(`conversion webhook.*CustomResourceDefinition`)
	}},
	{"A provider's webhook may fill a field in", caps{2, 10}, func(v verdict) bool {
		return v.says("Required value") && v.warns("(only if|unless) the provider's webhook fills it in")
	}},
	{"An IPAddress differs from its claim", caps{10, 0}, func(v verdict) bool { return v.says("the pool referenced by the claim") }},
	{"The status is malformed", caps{3, 0}, func(v verdict) bool { return v.dueToStatus }},
	{"A v1beta1 update drops a required field, or empties one", caps{40, 0}, func(v verdict) bool {
		return v.isUpdate && v.kind != "" && v.refused.GroupVersionKind().Version == "v1beta1" &&
			v.says(": Required value|should (have|be) at least 1 (items|chars)")
	}},
	{"A server-side apply empties a mapping", caps{0, 50}, func(v verdict) bool {
		return v.isUpdate && v.kind == "" && v.says(`must be of type object: "null"`)
	}},
	{"A server-side apply empties a set", caps{0, 10}, func(v verdict) bool {
		return v.isUpdate && v.message == "" && regexp.MustCompile(`^(.* differs .*\n( *\+ \S+\.sshKeys = \[\]\n)+)+$`).MatchString(v.mismatch)
	}},
	{"A patch sets v1beta1's networking", caps{0, 10}, func(v verdict) bool {
		return v.says(`networking in body must be of type object: "null"`) && v.warns("^patch-dropped: .*networking")
	}},
	{"A removed variable's default is stored", caps{0, 20}, func(v verdict) bool {
		return v.says("variable is not defined") && v.warns("^(removed-in-use|stored-default): ")
	}},
	{"An update writes an empty controlPlaneRef", caps{0, 10}, func(v verdict) bool {
		return v.isUpdate && v.kind == "" && v.says("Ref: Forbidden: cannot be removed") && strings.Contains(v.change, "Ref = {}\n")
	}},
	{"A Cluster with pools changes its version", caps{0, 10}, func(v verdict) bool {
		return v.says("MachinePools are upgrading: unable to get client")
	}},
	{"A new worker takes the name of another", caps{0, 10}, func(v verdict) bool {
		return v.isUpdate && v.message == "" && v.warns("^invalid-naming: .* one overwrites the other")
	}},
	{"A quantity is written as a number", caps{0, 10}, func(v verdict) bool {
		return v.message == "" && regexp.MustCompile(`^(.* differs .*\n(  . \S+\.divisor = .*\n)+)+$`).MatchString(v.mismatch)
	}},

	// In the rest both sides refuse, and only the place differs.
	{"A stored default is refused", caps{0, 25}, func(v verdict) bool {
		return v.isUpdate && v.bothRefuse(`spec\.topology\.\S*variables\S*: (Invalid|Unsupported)`)
	}},
	{"The webhook misnames the field", caps{6, 10}, func(v verdict) bool {
		return v.bothRefuse(`spec\.kubernetesVersion\[`, `spec\.machineTemplate\.infrastructure\.`,
			`MachinePool\S* .*spec\.(infrastructureRef|bootstrap|taints)`)
	}},
	{"The cause is beside the named field", caps{15, 10}, func(v verdict) bool {
		return v.bothRefuse(`selector is enabled but`, `metadata\.labels: Invalid value`, `cannot be deleted because it is used`,
			`spec\.machineTemplate\S*: Required`, `failed to get request item`,
			`\.spec\.replicas: .* should be a non-negative`, `format: .* if spec\.ignition is set`)
	}},
}

// pastCaps returns a complaint for each difference that explains too many of some verdicts. counts is by outcome.
func pastCaps(counts map[string]int, verdicts int, perThousand func(caps) int) (complaints []string) {
	const byChance = 2 // what a small run may meet of the rarest kind
	for _, d := range differences {
		if count, most := counts["differ: "+d.name], byChance+perThousand(d.caps)*verdicts/1000; count > most {
			complaints = append(complaints, fmt.Sprintf("%q explains %d of %d verdicts, and its cap is %d", d.name, count, verdicts, most))
		}
	}
	return complaints
}

func TestADifferencePastItsCapFails(t *testing.T) {
	first := differences[0]
	within, past := map[string]int{"differ: " + first.name: first.objects}, map[string]int{"differ: " + first.name: 2*first.objects + 3}
	if pastCaps(within, 1000, onObjects) != nil || pastCaps(past, 1000, onObjects) == nil {
		t.Errorf("got %q within the cap, and %q past it", pastCaps(within, 1000, onObjects), pastCaps(past, 1000, onObjects))
	}
}

// says reports whether the cluster's refusal matches a pattern.
func (v verdict) says(pattern string) bool { return regexp.MustCompile(pattern).MatchString(v.message) }

func (v verdict) bothRefuse(patterns ...string) bool {
	return len(v.errors()) > 0 && slices.ContainsFunc(patterns, v.says)
}

func (f placedFinding) matches(pattern string) bool {
	return regexp.MustCompile(pattern).MatchString(f.rule + ": " + f.message)
}

func (v verdict) acceptedWithOnly(pattern string) bool {
	return v.message == "" && v.mismatch == "" && !slices.ContainsFunc(v.errors(), func(f placedFinding) bool { return !f.matches(pattern) })
}

func (v verdict) warns(pattern string) bool {
	return slices.ContainsFunc(v.findings, func(f placedFinding) bool { return f.severity == finding.Warning && f.matches(pattern) })
}

func TestEveryDifferenceIsDocumented(t *testing.T) {
	page := fixture.Read(t, filepath.Join(clitest.Root(), "docs", "dev", "conformance.md"))
	for _, d := range differences {
		if !strings.Contains(page, "| "+d.name+" |") {
			t.Errorf("docs/dev/conformance.md has no row for %q", d.name)
		}
	}
}
