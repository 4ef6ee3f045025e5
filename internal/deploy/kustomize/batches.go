package kustomize

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
)

// batchSize is about how many objects the library gets at once, where it need not see them together.
// It compares each object with every other, so a fleet of a thousand Clusters in one run takes many seconds.
const batchSize = 24

// runInBatches builds a large layer a few files at a time. It does nothing unless that surely gives what one run would.
func (b *Build) runInBatches(whole *run, scope *layer) (resources []*Resource, done bool, err error) {
	var batches [][]*step
	var byName []*step
	size := batchSize
	for _, s := range b.steps[:whole.last] {
		switch {
		case !s.layer.isWithin(scope) || !whole.takes(s):
		case s.relatesObjects():
			return nil, false, nil
		case s.patch != nil && s.patch.Target == nil:
			byName = append(byName, s)
		case s.file != nil || s.generator != nil:
			if size >= batchSize {
				batches, size = append(batches, nil), 0
			}
			batches[len(batches)-1], size = append(batches[len(batches)-1], s), size+len(s.sources())
		}
	}
	if len(batches) < 3 {
		return nil, false, nil
	}
	// A patch without a target fails in a run that lacks its object.
	owner := map[*step]*step{}
	for _, s := range byName {
		found := slices.DeleteFunc(slices.Clone(batches), func(batch []*step) bool { return !slices.ContainsFunc(batch, s.namesObjectOf) })
		if len(found) != 1 {
			return nil, false, nil
		}
		owner[s] = found[0][0]
	}
	type result struct {
		resources []*Resource
		err       error
	}
	for _, r := range parallel.Map(batches, func(batch []*step) (r result) {
		takes := func(s *step) bool {
			return whole.takes(s) && s.concerns(batch) && (owner[s] == nil || owner[s] == batch[0])
		}
		r.resources, r.err = b.runAtOnce(&run{last: whole.last, takes: takes, keepsLocal: whole.keepsLocal}, scope)
		return r
	}) {
		if resources = append(resources, r.resources...); r.err != nil {
			return nil, true, r.err
		}
	}
	return resources, !hasDuplicates(resources), nil
}

// relatesObjects reports whether a step may make one of our objects depend on another, or fails where it finds none.
func (s *step) relatesObjects() bool {
	return s.replacement != nil || s.variable != nil || s.stage == replicaStage || len(s.layer.files) > 0 ||
		s.included != nil && len(s.included.files) > 0 || s.generator != nil && s.generator.args.Behavior != "" ||
		s.setting != nil && strings.Contains(s.setting.config, "ReplicaCountTransformer") ||
		s.patch != nil && s.patch.Target == nil && s.patch.Options != nil
}

// namesObjectOf reports whether a patch has the kind and the name of an object that another step brings.
func (s *step) namesObjectOf(source *step) bool {
	wanted := s.patch.identity()
	isNamed := func(o *Source) bool { return o.Kind == wanted.kind && o.Name == wanted.name }
	return s.reaches(source) && slices.ContainsFunc(source.sources(), isNamed)
}

// concerns reports whether a step has to do with the objects that some others bring.
func (s *step) concerns(batch []*step) bool {
	switch {
	case s.file != nil || s.generator != nil:
		return slices.Contains(batch, s)
	case s.included != nil && s.stage == resourceStage:
		return slices.ContainsFunc(batch, func(source *step) bool { return source.layer.isWithin(s.included) })
	}
	return true
}

func hasDuplicates(resources []*Resource) bool {
	seen := map[[4]string]bool{}
	for _, r := range resources {
		seen[[4]string{r.APIVersion, r.Kind, effectiveNamespace(r.Namespace), r.Name}] = true
	}
	return len(seen) < len(resources)
}
