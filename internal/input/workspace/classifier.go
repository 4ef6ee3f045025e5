package workspace

import (
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
)

// Classifier returns what tells Cluster API's objects from other projects' in this workspace.
func (s *Snapshot) Classifier() classify.Classifier { return s.classifier }

// classify works out the classifier of a new snapshot, from its CRDs and its references, and sorts again the files that it changes.
func (s *Snapshot) classify() {
	if s.contractsOf != s.catalog {
		s.contractsOf, s.contracts = s.catalog, nil
		for _, kind := range s.catalog.Kinds() {
			if !classify.IsClusterAPIGroup(kind.Group) && classify.HasContract(kind.Labels()) {
				s.contracts = append(s.contracts, classify.KindOf(kind.Group, kind.Name))
			}
		}
	}
	kinds := slices.Clone(s.contracts)
	for _, file := range s.files {
		kinds = append(kinds, file.references...)
		for _, group := range file.otherGroups {
			kinds = append(kinds, unnamedKinds()[group]...)
		}
	}
	earlier := s.classifier
	if s.classifier = (classify.Classifier{}).With(kinds...); len(s.classifier)+len(earlier) > 0 {
		s.files = parallel.Map(s.files, func(file *File) *File { return file.classifiedBy(s.classifier, s.Values()) })
	}
}

// unnamedKinds has, by group, the kinds that a Cluster's Machines depend on although no object of Cluster API's names them.
var unnamedKinds = sync.OnceValue(func() map[string][]classify.Kind {
	byGroup := map[string][]classify.Kind{}
	for _, provider := range builtin.All() {
		for _, kind := range provider.Kinds {
			if group := provider.OwnGroup; group != "" {
				byGroup[group] = append(byGroup[group], classify.KindOf(group, kind))
			}
		}
		for _, text := range provider.Texts {
			for _, kind := range text.Kinds {
				byGroup[text.Group] = append(byGroup[text.Group], classify.KindOf(text.Group, kind))
			}
		}
	}
	return byGroup
})
