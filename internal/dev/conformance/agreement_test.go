//go:build conformance

package conformance

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	jsonpatch "github.com/evanphx/json-patch/v5"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// TestSingleObjects sends mutants of every kind as dry runs: each as a new object, and those that pass as an update too.
func TestSingleObjects(t *testing.T) {
	if *mutantCount == 0 {
		t.Skip("no mutants were asked for")
	}
	s := startServer(t)
	s.startManagers(t)
	units, originals := s.install(t)
	var unchanged []*mutant
	for _, o := range originals {
		unchanged = append(unchanged, &mutant{original: o, value: o.value, text: o.text})
	}
	for _, v := range judgeAll(t, units, unchanged, s.judgeCreation) {
		if v.message != "" || len(v.errors()) > 0 {
			t.Fatalf("an original is not valid: %s", v)
		}
	}
	all := mutants(originals, *mutantCount, *seed)
	created := judgeAll(t, units, all, s.judgeCreation)
	var changes []*mutant
	for i, v := range created {
		if v.message != "" && v.outcome() == unexplained {
			created[i].dueToStatus = s.agreesWithoutStatus(t, units, all[i])
		} else if v.message == "" && len(v.errors()) == 0 && all[i].isPlainUpdate() {
			changes = append(changes, all[i])
		}
	}
	tally(t, fmt.Sprintf("mutants of %d originals", len(originals)), created, onObjects)
	tally(t, "of them as updates", judgeAll(t, units, changes, s.judgeUpdate), onObjects)
}

// isPlainUpdate leaves out a new name, what is not stored, and the classes and topologies, whose updates TestTopologies follows through.
func (m *mutant) isPlainUpdate() bool {
	return manifest.JSON(m.value["metadata"]) == manifest.JSON(m.original.value["metadata"]) && m.value["status"] == nil &&
		!slices.Contains([]string{"ClusterClass", "ExtensionConfig"}, m.version.Kind.Name) &&
		!manifest.Has(m.value, manifest.P("spec.topology")) && !manifest.Has(m.original.value, manifest.P("spec.topology"))
}

func judgeAll(t *testing.T, units *build.Units, all []*mutant,
	judge func(context.Context, *build.Units, *mutant) (verdict, error)) []verdict {
	verdicts := make([]verdict, len(all))
	group, ctx := errgroup.WithContext(t.Context())
	group.SetLimit(8) // more than the cores, because the Cluster webhook sleeps while it waits for a missing class
	for i, m := range all {
		group.Go(func() (err error) {
			verdicts[i], err = judge(ctx, units, m)
			diff := udiff.Unified("original", "mutant", m.original.text, m.text)
			verdicts[i].kind, verdicts[i].change = m.version.Kind.Name, fmt.Sprintf("%s %s\n%.1500s", m.version.Name, m.file, diff)
			if err != nil {
				return fmt.Errorf("no verdict on %s: %w", verdicts[i].change, err)
			}
			return nil
		})
	}
	check(t, group.Wait())
	return verdicts
}

func (s *server) judgeCreation(ctx context.Context, units *build.Units, m *mutant) (v verdict, err error) {
	changed := units.With(map[string]string{m.file: m.text})
	v.refused = objectOf(m.value)
	v.message, err = refusalOf(ctx, dryRun(s.creating(v.refused, m.text)))
	if v.message == "" && err == nil && m.version.Kind.Name == "Cluster" {
		v.refused = nil
		v.message, err = s.dryRunGenerated(ctx, changed, changed.ObjectsIn(changed.File(m.file))[0])
	}
	if err == nil {
		v.findings, err = findingsIn(ctx, changed, nil, changed.File(m.file))
	}
	return v, err
}

// judgeUpdate sends what a client-side apply would.
func (s *server) judgeUpdate(ctx context.Context, units *build.Units, m *mutant) (v verdict, err error) {
	patch := must(jsonpatch.CreateMergePatch([]byte(manifest.JSON(m.original.value)), []byte(manifest.JSON(m.value))))
	v.isUpdate, v.refused = true, objectOf(m.value)
	if v.message, err = refusalOf(ctx, dryRun(strictly(s.patching(v.refused, types.MergePatchType, string(patch))))); err != nil {
		return v, err
	}
	changed := units.With(map[string]string{m.file: m.text})
	v.findings, err = findingsIn(ctx, changed, units.With(map[string]string{m.file: m.original.text}), changed.File(m.file))
	return v, err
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
	without := &mutant{original: m.original, value: m.value, text: must(text.Apply(m.text, removal))}
	return judgeAll(t, units, []*mutant{without}, s.judgeCreation)[0].outcome() != unexplained
}

// dryRunGenerated sends the objects that capi-ls generates from a topology, since no controller sees a dry run.
func (s *server) dryRunGenerated(ctx context.Context, units *build.Units, cluster *build.Object) (refusal string, err error) {
	simulation := kept.Analysis.Analyze(units).Simulate(cluster)
	if simulation.Result == nil {
		return "", nil
	}
	for _, generated := range simulation.Objects {
		text := manifest.JSON(generated.Value)
		if refusal, err = refusalOf(ctx, dryRun(s.creating(&object{Object: generated.Value}, text))); refusal != "" || err != nil {
			break
		}
	}
	return refusal, err
}
