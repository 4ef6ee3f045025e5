//go:build conformance

package conformance

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-ls/capi-ls/diagnostics"
	"github.com/capi-ls/capi-ls/internal/analysis"
	"github.com/capi-ls/capi-ls/internal/build"
	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
	"github.com/capi-ls/capi-ls/internal/yamledit"
	"github.com/capi-ls/capi-ls/schema"
)

var (
	count   = flag.Int("mutants", 5000, "how many mutants to try")
	seed    = flag.Uint64("seed", 1, "the seed that the mutants come from")
	explain = flag.Bool("known", false, "show the mutants of the known differences too")
)

// verdict is what the server and capi-ls say of one mutant.
type verdict struct {
	*mutant
	refusal  string
	findings []finding.Finding
	// dueToStatus marks a disagreement that is gone once the mutant's status is left out.
	dueToStatus bool
}

func TestAgreement(t *testing.T) {
	s := startServer(t)
	s.serveWebhooks(t)
	units, originals := s.install(t)
	var unchanged []*mutant
	for _, o := range originals {
		unchanged = append(unchanged, &mutant{original: o, value: o.value, text: o.text})
	}
	for _, v := range s.judgeAll(t, units, unchanged) {
		if v.refusal != "" || len(v.errors()) > 0 {
			t.Fatalf("an original is not valid: %s", v)
		}
	}
	tally := map[string]int{}
	for _, v := range s.judgeAll(t, units, mutants(originals, *count, *seed)) {
		if v.refusal != "" && v.outcome() == unexplained {
			v.dueToStatus = s.agreesWithoutStatus(t, units, v.mutant)
		}
		outcome := v.outcome()
		if tally[outcome]++; outcome == unexplained {
			t.Error(v)
		} else if *explain && !strings.HasPrefix(outcome, "agree") {
			t.Log(outcome, v)
		}
	}
	t.Logf("%d mutants of %d originals, from seed %d:", *count, len(originals), *seed)
	for _, outcome := range manifest.Keys(tally) {
		t.Logf("%6d  %s", tally[outcome], outcome)
	}
}

func (s *server) judgeAll(t *testing.T, units *build.Units, all []*mutant) []verdict {
	verdicts := make([]verdict, len(all))
	group, ctx := errgroup.WithContext(t.Context())
	group.SetLimit(8) // more than the cores, because the Cluster webhook sleeps while it waits for a missing class
	for i, m := range all {
		group.Go(func() error {
			changed := units.With(map[string]string{m.file: m.text})
			refusal, err := s.dryRun(ctx, m.version, m.value, m.text)
			if refusal == "" && err == nil && m.version.Kind.Name == "Cluster" {
				refusal, err = s.dryRunGenerated(ctx, changed, changed.ObjectsIn(changed.File(m.file))[0])
			}
			if err != nil {
				return fmt.Errorf("no verdict on %s: %w", verdict{mutant: m}, err)
			}
			report, err := diagnostics.Check(ctx, changed, []*workspace.File{changed.File(m.file)}, diagnostics.Options{Quick: true})
			for n, f := range report.Findings { // the rest would keep every mutant's parsed file in memory
				report.Findings[n] = finding.Finding{Rule: f.Rule, Severity: f.Severity, Message: f.Message}
			}
			if verdicts[i] = (verdict{mutant: m, refusal: refusal, findings: report.Findings}); len(report.Failures) > 0 {
				t.Errorf("%v: %s", report.Failures, verdicts[i])
			}
			return err
		})
	}
	check(t, group.Wait())
	return verdicts
}

// agreesWithoutStatus judges a mutant again, with its status removed and the rest of its text as it is.
func (s *server) agreesWithoutStatus(t *testing.T, units *build.Units, m *mutant) bool {
	objects := manifest.Parse(m.text, placeholder.Values{}).Objects
	if len(objects) == 0 {
		return false
	}
	removal := yamledit.Remove(objects[0], manifest.P("status"))
	if removal == nil {
		return false
	}
	stripped, err := text.Apply(m.text, removal)
	check(t, err)
	without := &mutant{original: m.original, value: m.value, text: stripped}
	return s.judgeAll(t, units, []*mutant{without})[0].outcome() != unexplained
}

// dryRun returns why the server refuses to create an object, or "". An error means that there was no verdict.
func (s *server) dryRun(ctx context.Context, version *schema.Version, value map[string]any, text string) (refusal string, err error) {
	mapping, err := s.client.RESTMapper().RESTMapping(runtimeschema.GroupKind{Group: version.Kind.Group, Kind: version.Kind.Name},
		version.Name)
	if err != nil {
		return "", err
	}
	request := s.raw.RESTClient().Post().AbsPath("apis", version.APIVersion()).Resource(mapping.Resource.Resource).
		NamespaceIfScoped(cmp.Or(manifest.String(value, manifest.P("metadata.namespace")), metav1.NamespaceDefault),
			mapping.Scope == meta.RESTScopeNamespace).
		Param("dryRun", metav1.DryRunAll).Param("fieldValidation", metav1.FieldValidationStrict).
		SetHeader("Content-Type", "application/yaml").Body([]byte(text))
	err = request.Do(ctx).Error()
	switch {
	case err == nil, apierrors.IsAlreadyExists(err): // storage, where the original is, comes after every check
		return "", nil
	case strings.HasPrefix(err.Error(), "invalid namespace"): // the client refuses it, as kubectl does
	case apierrors.ReasonForError(err) == "" && !strings.Contains(err.Error(), "webhook"),
		strings.Contains(err.Error(), "failed calling webhook"), apierrors.IsTimeout(err):
		return "", err
	}
	return err.Error(), nil
}

const generatedPrefix = "generated: "

// dryRunGenerated sends the objects that a topology generates, as its controller would.
func (s *server) dryRunGenerated(ctx context.Context, units *build.Units, cluster *build.Object) (refusal string, err error) {
	simulation := analysis.New(units).Simulate(cluster)
	if simulation.Result == nil {
		return "", nil
	}
	for _, object := range simulation.Objects {
		refusal, err = s.dryRun(ctx, units.Catalog().Version(object.APIVersion(), object.Kind()), object.Value, manifest.JSON(object.Value))
		if refusal != "" || err != nil {
			return generatedPrefix + refusal, err
		}
	}
	return "", nil
}

func (v verdict) errors() []finding.Finding {
	return slices.DeleteFunc(slices.Clone(v.findings), func(f finding.Finding) bool { return f.Severity != finding.Error })
}

const unexplained = "UNEXPLAINED"

func (v verdict) outcome() string {
	switch refused, reported := v.refusal != "", len(v.errors()) > 0; {
	case !refused && !reported:
		return "agree: accepted"
	case strings.HasPrefix(v.refusal, generatedPrefix) && reported:
		return "agree: a generated object is refused"
	case refused && reported && strings.Contains(v.refusal, "webhook"):
		return "agree: refused by a webhook"
	case refused && reported:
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
	description := fmt.Sprintf("%s %s\n%.1500s\n  server: %.400s",
		v.version.Name, v.file, udiff.Unified("original", "mutant", v.original.text, v.text), cmp.Or(v.refusal, "accepted"))
	for _, f := range v.findings {
		if f.Severity != finding.Info {
			description += fmt.Sprintf("\n  %s %s: %.300s", f.Severity, f.Rule, f.Message)
		}
	}
	return description
}
