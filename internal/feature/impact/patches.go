package impact

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/newcluster"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// This file shows a changed patch that no Cluster here enables on a Cluster that does.

// patchOf names a patch of a class on one side of the change.
type patchOf struct {
	class *build.Object
	name  string
}

func (s *source) patchesApplied() (applied []patchOf) {
	if s.generated == nil {
		return nil
	}
	class := s.ResolveClass(s.cluster).Object
	for _, object := range s.generated.Objects {
		for _, write := range object.Writes {
			if patch := (patchOf{class, write.Operation.Patch.Name}); !slices.Contains(applied, patch) {
				applied = append(applied, patch)
			}
		}
	}
	return applied
}

func (s *sampler) ofClasses(ctx context.Context) (samples []Sample) {
	isApplied := map[patchOf]bool{}
	for _, c := range s.clusters {
		for _, patch := range c.patches {
			isApplied[patch] = true
		}
	}
	before, after := s.cache.Analyze(s.files.before), s.cache.Analyze(s.files.after)
	for _, object := range after.OfKind(workspace.CoreGroup, "ClusterClass") {
		old := before.Counterpart(object, after.Units)
		if old == nil || sameContent(old, object) || !liesIn(object, s.files.Asked) {
			continue
		}
		classes := [2]*analysis.Class{before.Class(old), after.Class(object)}
		patches := slices.DeleteFunc(changedPatches(classes), func(patch changedPatch) bool {
			return isApplied[patchOf{old, patch.Name}] || isApplied[patchOf{object, patch.Name}]
		})
		if len(patches) > 0 && classes[0].Blueprint != nil && classes[1].Blueprint != nil {
			for _, sample := range s.ofPatches(ctx, classes, patches) {
				// Overlays may give one class many times.
				if !slices.ContainsFunc(samples, sample.repeats) {
					samples = append(samples, sample)
				}
			}
		}
	}
	return samples
}

func (s Sample) repeats(other Sample) bool {
	return s.Of == other.Of && reflect.DeepEqual([]any{s.Changes, s.Notes}, []any{other.Changes, other.Notes})
}

// changedPatch is a patch as its class has it on the last side on which it is there.
type changedPatch struct {
	*model.Patch
	class *analysis.Class
}

func changedPatches(classes [2]*analysis.Class) (changed []changedPatch) {
	written := func(class *analysis.Class, name string) map[string]any {
		if at := slices.IndexFunc(class.Patches, func(p *model.Patch) bool { return p.Name == name }); at >= 0 {
			return manifest.Map(class.Object.Value, class.Patches[at].Path)
		}
		return nil
	}
	for side, class := range classes {
		for _, patch := range class.Patches {
			other := written(classes[1-side], patch.Name)
			if !patch.External && (other == nil || side == 1 && !reflect.DeepEqual(other, written(class, patch.Name))) {
				changed = append(changed, changedPatch{patch, class})
			}
		}
	}
	return changed
}

// ofPatches fails only if ctx is cancelled, or if no Cluster can be written for the class, which `check` explains.
func (s *sampler) ofPatches(ctx context.Context, classes [2]*analysis.Class, patches []changedPatch) (samples []Sample) {
	var trials [2]*newcluster.Trials
	start, err := newcluster.Write(ctx, s.files.after, newcluster.Request{Class: classes[1].Object, Name: "sample"})
	for side, units := range []*build.Units{s.files.before, s.files.after} {
		if err == nil {
			trials[side], err = newcluster.NewTrials(ctx, units, classes[side].Object)
		}
	}
	if err != nil {
		return nil
	}
	of := fmt.Sprintf("ClusterClass %q", placeholder.Restore(classes[1].Object.Name))
	for _, patch := range patches {
		sample := Sample{Of: of, Cluster: Cluster{Name: "sample", Changes: []Change{}, Rolls: []Roll{}, Deletes: []Deletion{},
			Notes: []string{fmt.Sprintf("patch %q has changed, and no variables were found with which it applies", patch.Name)}}}
		for _, setting := range newcluster.SettingsFor(patch.class, patch.Patch) {
			if c := s.compareWith(ctx, trials, start.Cluster, setting, patch.Name); c != nil {
				sample.Cluster, sample.With = c.Cluster, c.sentence(strings.Join(setting.Words, " and "))
				break
			}
		}
		if len(sample.Changes)+len(sample.Notes) > 0 {
			samples = append(samples, sample)
		}
	}
	return samples
}

// compareWith returns nil unless the patch applies with a setting, on one side at least.
func (s *sampler) compareWith(ctx context.Context, trials [2]*newcluster.Trials, start *build.Object, setting newcluster.Setting,
	patch string) *comparison {
	p := &pair{namespace: start.Namespace, name: start.Name}
	for side, into := range []*source{&p.before, &p.after} {
		tried, err := trials[side].Try(ctx, trials[side].TextFor(start, setting))
		if err != nil {
			return nil
		}
		*into = sourceOf(tried.Analysis, tried.Cluster)
	}
	p.findInputs()
	c := p.newComparison(s.credentials)
	if c.compare(p); !slices.ContainsFunc(c.patches, func(applied patchOf) bool { return applied.name == patch }) {
		return nil
	}
	return c
}
