package kustomize

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Patch is a merge patch or a JSON patch as one build uses it.
type Patch struct {
	build *Build
	step  *step
}

// AllPatches returns the build's patches in order, with those that could not be applied.
func (b *Build) AllPatches() (patches []Patch) {
	for _, s := range b.steps {
		if s.patch != nil {
			patches = append(patches, Patch{b, s})
		}
	}
	return patches
}

// Entry leads into the entry that names the patch.
func (p Patch) Entry() origin.Finder { return p.step.at }

// Body leads into the patch itself.
func (p Patch) Body() origin.Finder { return p.step.patch.body }

// File returns the file of patches that holds this one, or nil if it is inline.
func (p Patch) File() *workspace.File { return p.step.patch.file }

// IsJSON reports whether the patch is a list of operations.
func (p Patch) IsJSON() bool { return p.step.patch.isJSON() }

// HasTarget reports whether the entry selects the objects, and not the patch's own kind and name.
func (p Patch) HasTarget() bool { return p.step.patch.Target != nil }

// Wants returns the group and the kind that the patch is for. Either may be empty, or a regular expression.
func (p Patch) Wants() (group, kind string) {
	wanted := p.step.patch.identity()
	return wanted.group, wanted.kind
}

// Writes returns the fields that the patch may write. It stops at a list, which a merge patch replaces whole.
func (p Patch) Writes() []manifest.Path { return p.step.patch.writes() }

// Failed reports whether the build had to do without the patch.
func (p Patch) Failed() bool { return p.build.dropped[p.step] }

// Selects reports whether the patch is applied to an object of the build.
func (p Patch) Selects(r *Resource) bool { return p.build.selects(p.step, r) }

// MayBeFor reports whether the patch is applied to an object of the build, or would be if it had not failed.
func (p Patch) MayBeFor(r *Resource) bool {
	return p.Selects(r) || p.Failed() && p.step.reaches(r.from) && p.step.patch.mayBeFor(r)
}

// Before returns an object of the build as the patch finds it.
func (p Patch) Before(r *Resource) map[string]any { return p.build.stateAt(p.step.before()).valueOf(r) }

// Unmatched returns why the patch selects no object. It is false if it does, or if that cannot be known.
func (p Patch) Unmatched() (problem origin.Problem, unmatched bool) {
	b, s := p.build, p.step
	if !p.HasTarget() || p.Failed() || slices.ContainsFunc(b.Resources, func(r *Resource) bool { return surelySelects(s, r) }) {
		return problem, false
	}
	before := b.stateAt(s.before())
	if before == nil || slices.ContainsFunc(before, s.patch.selects) || b.mayLackObjectsAt(s.layer.scope(), s.order) {
		return problem, false
	}
	problem = explainNoMatch(s.patch.identity(), func(key string) origin.Origin { return s.at.At("target", key) }, before)
	problem.Message = "this patch changes nothing, since " + problem.Message
	return problem, true
}

// Slips returns the mistakes in the keys of a JSON patch that Kustomize applies all the same.
func (p Patch) Slips() []origin.Problem {
	if p.Failed() {
		return nil
	}
	problems := p.step.patch.slips()
	for i := range problems {
		problems[i].Sensitive = secretsData.MatchString(p.step.patch.Patch.Patch)
	}
	return problems
}

// surelySelects decides from an object's source alone, which spares building the state before the step.
func surelySelects(s *step, r *Resource) bool {
	written := &Resource{APIVersion: r.Source.APIVersion, Kind: r.Source.Kind, Name: r.Source.Name, Namespace: r.Source.Namespace}
	written.Source = r.Source
	target := s.patch.Target
	return s.reaches(r.from) && r.APIVersion == written.APIVersion && r.Kind == written.Kind && s.patch.maySelect(written) &&
		(target == nil || target.LabelSelector+target.AnnotationSelector == "") && s.patch.selects(written)
}

func (b *Build) selects(s *step, r *Resource) bool {
	if b.dropped[s] || !s.reaches(r.from) || !s.patch.maySelect(r) {
		return false
	}
	if surelySelects(s, r) {
		return true
	}
	before := b.stateAt(s.before()).find(r)
	return before != nil && s.patch.selects(before)
}

// Value returns the patch with its placeholders as they are written: a mapping, or a list of operations.
func (p Patch) Value() any { return p.step.patch.value() }

// States returns an object of the build before each of a JSON patch's operations, and after the last.
func (p Patch) States(r *Resource) []map[string]any {
	values, _ := p.step.patch.applyOperations(p.Before(r)) // a patch that fails has fewer
	return values
}

// Replacement is a replacement as one build uses it.
type Replacement struct {
	build *Build
	step  *step
}

// AllReplacements returns the build's replacements in order.
func (b *Build) AllReplacements() (replacements []Replacement) {
	for _, s := range b.steps {
		if s.replacement != nil {
			replacements = append(replacements, Replacement{b, s})
		}
	}
	return replacements
}

// Selection is the source of a replacement, or one of its targets.
type Selection struct {
	// Selector leads into the mapping that has the kind and the name, and FieldPaths into the strings that name fields.
	Selector   origin.Finder
	FieldPaths []origin.Finder
}

// Selections returns the parts of a replacement that select an object of the build.
func (p Replacement) Selections(r *Resource) (selections []Selection) {
	s := p.step
	if !s.reaches(r.from) {
		return nil
	}
	if source := s.replacement.Source; source != nil && sourceIn(state{r}, source) != nil {
		selections = append(selections, Selection{s.at.Under("source"), []origin.Finder{s.at.Under("source", "fieldPath")}})
	}
	for i, target := range s.replacement.Targets {
		if target == nil || !mayMatch(target.Select, r) || !p.build.isReplacedBy(s, target, r) {
			continue
		}
		selection := Selection{Selector: item(s.at, "targets", i).Under("select")}
		for j := range target.FieldPaths {
			selection.FieldPaths = append(selection.FieldPaths, item(item(s.at, "targets", i), "fieldPaths", j))
		}
		selections = append(selections, selection)
	}
	return selections
}

// stepsAround returns the steps that work on an object after it is brought, less those that only bring others, in order.
func (b *Build) stepsAround(r *Resource) (steps []*step) {
	for l := r.from.layer; l != nil; l = l.parent {
		for _, s := range b.working[l] {
			if s.order > r.from.order {
				steps = append(steps, s)
			}
		}
	}
	return steps
}

// Inputs returns the files that may have a part in an object, by the cheap tests alone.
func (b *Build) Inputs(r *Resource) []*workspace.File {
	files := slices.Concat([]*workspace.File{r.Source.File}, b.Others)
	add := func(file *workspace.File) {
		if file != nil && files[len(files)-1] != file {
			files = append(files, file)
		}
	}
	for _, s := range b.stepsAround(r) {
		switch {
		case s.patch != nil && s.patch.file != nil && (s.patch.maySelect(r) || b.dropped[s] && s.patch.mayBeFor(r)):
			add(s.patch.file)
		case s.replacement != nil && s.replacementWrites(r) != nil:
			return b.Files() // its source may be any object
		}
		add(s.layer.file)
	}
	for l := r.from.layer; l != nil; l = l.parent {
		add(l.file)
	}
	return files
}

// Changed returns the fields of an object that patches and replacements may write.
func (b *Build) Changed(r *Resource) (paths []manifest.Path) {
	for _, s := range b.stepsAround(r) {
		if s.patch != nil && (Patch{b, s}).MayBeFor(r) {
			paths = append(paths, s.patch.writes()...)
		} else if s.replacement != nil && s.reaches(r.from) {
			paths = append(paths, s.replacementWrites(r)...)
		}
	}
	return paths
}
