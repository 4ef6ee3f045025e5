package providers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/target"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

type object = map[string]any

// mutant is one request, with what the real webhooks made of it.
type mutant struct {
	Object object `json:"object"`
	// Old is nil for a creation.
	Old object `json:"old,omitempty"`
	// Network is the clusterNetwork of the object's Cluster.
	Network object `json:"network,omitempty"`
	// Refused is the verdict with the provider's default feature gates, on a change that is applied.
	Refused bool `json:"refused,omitempty"`
	// Avoidable marks a refusal that other feature gates lift, or that replacing the object does.
	Avoidable bool `json:"avoidable,omitempty"`
	// Stored is what the mutating webhooks made of a new object that was accepted, unless it was converted on the way.
	Stored object `json:"stored,omitempty"`

	// reason is the webhook's message. It is not recorded.
	reason string
}

func (m *mutant) cluster() object {
	reference := object{"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": "AzureCluster", "name": "owner"}
	spec := object{"infrastructureRef": reference}
	if m.Network != nil {
		spec["clusterNetwork"] = m.Network
	}
	return object{"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "metadata": object{"name": "owner"}, "spec": spec}
}

func versionOf(catalog *schema.Catalog, o object) *schema.Version {
	return catalog.Version(o["apiVersion"].(string), o["kind"].(string))
}

// answer is what capi-ls makes of a mutant.
type answer struct {
	*admission.Result
	faults []provider.Fault
	err    error
}

func ask(on target.Target, m *mutant) answer {
	admit := func(o object) *admission.Result {
		return on.Create(admission.Request{Object: o, Version: versionOf(on.Catalog, o)})
	}
	cluster := func() *provider.Object { return &admit(m.cluster()).Stored }
	result := admit(m.Object)
	webhook := on.Packs.Webhook(result.Stored.Version)
	verdict := webhook.Create(result.Stored, cluster)
	a := answer{result, verdict.Faults, cmp.Or(result.DefaultsErr, verdict.Err)}
	if m.Old != nil {
		old := admit(m.Old)
		verdict = webhook.Update(
			provider.Revision{Written: old.Value, Stored: old.Stored}, provider.Revision{Written: result.Value, Stored: result.Stored}, cluster)
		a.faults = slices.DeleteFunc(a.faults, func(f provider.Fault) bool { return f.Only == pack.Create })
		a.faults, a.err = append(a.faults, verdict.Faults...), cmp.Or(a.err, verdict.Err)
	}
	return a
}

// tally counts how the two sides compare.
type tally struct {
	mutants, updates, accepted, errors, warnings, missed, falseErrors, doubted int
	// fired holds the rules that have found a real refusal, and alone those that no other rule has helped.
	fired, alone map[*pack.Rule]bool
}

func newTally() *tally { return &tally{fired: map[*pack.Rule]bool{}, alone: map[*pack.Rule]bool{}} }

// add compares the verdicts on one mutant, and fails the test where capi-ls says something untrue.
func (n *tally) add(t *testing.T, on target.Target, m *mutant) {
	t.Helper()
	a := ask(on, m)
	show := func() string {
		var said []string
		for _, fault := range a.faults {
			said = append(said, fmt.Sprint(fault.Path, " ", cmp.Or(fault.Message, "is immutable")))
		}
		return fmt.Sprintf("%s %q %v\nwebhook: %.400s\nold: %s\nnew: %s",
			m.Object["kind"], said, a.Faults, m.reason, manifest.JSON(m.Old), manifest.JSON(m.Object))
	}
	if n.mutants++; m.Old != nil {
		n.updates++
	}
	if a.err != nil {
		t.Errorf("a rule fails: %v\n%s", a.err, show())
	}
	refusals := slices.DeleteFunc(slices.Clone(a.faults), func(f provider.Fault) bool { return f.Controller })
	isError := a.Faults != nil || slices.ContainsFunc(refusals, provider.Fault.IsCertain)
	switch {
	case isError && (!m.Refused || m.Avoidable):
		n.falseErrors++
		t.Errorf("false error: %s", show())
	case isError:
		n.errors++
	case m.Refused && len(refusals) > 0:
		n.warnings++
	case m.Refused:
		n.missed++
		t.Logf("missed: %s", show())
	case len(refusals) > 0:
		n.doubted++
	default:
		n.accepted++
	}
	for _, fault := range a.faults {
		n.fired[fault.Rule] = n.fired[fault.Rule] || m.Refused || fault.Controller
		n.alone[fault.Rule] = n.alone[fault.Rule] || (m.Refused || fault.Controller) && len(a.faults) == 1
		// In an update, a field that is removed may get back its stored default.
		if fault.Fix != nil && (m.Old == nil || fault.Only == pack.Update) && !mends(on, m, a, fault) {
			t.Errorf("the fix %v does not mend %s: %s", *fault.Fix, fault.Path, show())
		}
	}
	if m.Stored != nil {
		if diff := gocmp.Diff(a.inOneSpelling(m.Stored), a.inOneSpelling(a.Stored.Value)); diff != "" {
			t.Errorf("the defaults differ (-webhook +pack):\n%s%s", diff, show())
		}
	}
}

func mends(on target.Target, m *mutant, a answer, fault provider.Fault) bool {
	fixed := *m
	fixed.Object = runtime.DeepCopyJSON(m.Object)
	if fault.Fix.Value != nil {
		manifest.Set(fixed.Object, fault.Fix.Path, fault.Fix.Value)
	} else if manifest.Has(m.Object, fault.Fix.Path) {
		manifest.Delete(fixed.Object, fault.Fix.Path)
	} else {
		return true // a default cannot be removed, and no such fix is offered
	}
	isInDefault := !manifest.Has(m.Object, fault.Fix.Path.Parent()) && manifest.Has(a.Stored.Value, fault.Fix.Path.Parent())
	return isInDefault || !slices.ContainsFunc(ask(on, &fixed).faults, fault.SameAs)
}

// inOneSpelling returns a defaulted object without its random defaults, its nulls and the empty values that the author wrote,
// and with each duration and quantity in one spelling.
func (a answer) inOneSpelling(o object) object {
	o = runtime.DeepCopyJSON(o)
	for _, path := range a.UnknownDefaults {
		manifest.Delete(o, path)
	}
	manifest.Walk(runtime.DeepCopyJSON(o), nil, func(path manifest.Path, value any) {
		written := fmt.Sprint(value)
		if value == nil || (written == "[]" || written == "") && manifest.Has(a.Value, path) {
			manifest.Delete(o, path)
		} else if duration, err := time.ParseDuration(written); err == nil {
			manifest.Set(o, path, duration.String())
		} else if quantity, err := resource.ParseQuantity(written); err == nil {
			manifest.Set(o, path, quantity.String())
		}
	})
	return o
}

// leafRules returns the rules of a pack that can find a fault themselves, in the release that it is proven on.
func leafRules(p *pack.Pack) (rules []*pack.Rule) {
	for _, kind := range p.Kinds {
		kind.Walk(func(chain []*pack.Rule) {
			if rule := chain[len(chain)-1]; isLeaf(rule) && holdsIn(p.ProvenOn, chain) && !slices.Contains(rules, rule) {
				rules = append(rules, rule)
			}
		})
	}
	return rules
}

func holdsIn(release string, chain []*pack.Rule) bool {
	return !slices.ContainsFunc(chain, func(r *pack.Rule) bool { return r.Releases.Excludes(release) })
}

func isLeaf(rule *pack.Rule) bool { return rule.Message.Text != "" || rule.Immutable != nil }

const (
	leastMutants = 2000
	leastFound   = 0.98
)

// conclude holds the counts to what a proven pack promises, and returns them as a row of the table in docs/dev/conformance.md.
func (n *tally) conclude(t *testing.T, p *pack.Pack) string {
	t.Helper()
	refused, rules, alone := n.errors+n.warnings+n.missed, leafRules(p), 0
	for _, rule := range rules {
		if !n.fired[rule] {
			t.Errorf("no mutant breaks the rule at %s:%d %v %v", rule.File, rule.Message.Line, rule.Immutable, rule.Message.Text)
		} else if n.alone[rule] {
			alone++
		}
	}
	if n.mutants < leastMutants || float64(n.missed) > (1-leastFound)*float64(refused) {
		t.Errorf("%d mutants were tried, and %d of %d refusals were missed", n.mutants, n.missed, refused)
	}
	cells := []string{p.Name + " " + p.ProvenOn}
	for _, count := range []int{len(rules), alone, n.mutants, n.updates, refused, n.errors, n.warnings, n.missed, n.falseErrors, n.doubted} {
		cells = append(cells, fmt.Sprint(count))
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

func provenPacks() (proven []*pack.Pack) {
	for _, known := range builtin.All() {
		if p := known.Pack(); p != nil && p.ProvenOn != "" {
			proven = append(proven, p)
		}
	}
	return proven
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
