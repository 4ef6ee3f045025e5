package migrate

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// proof compares a workspace with its migrated self.
type proof struct {
	*migration
	after *analysis.Analysis
}

// verdict is what new texts would change for a cluster. Each failure lies in one of their files.
type verdict struct{ failures, notes []Remark }

func (v *verdict) add(other verdict) {
	v.failures, v.notes = append(v.failures, other.failures...), append(v.notes, other.notes...)
}

func (m *migration) prove(texts map[string]string) (v verdict) {
	after := m.built.With(texts)
	if m.distrustsDefaults {
		after = after.WithoutDefaultsIn(after.Files())
	}
	p := proof{m, m.On(after.AsWritten())}
	var files []*workspace.File
	for _, path := range manifest.Keys(texts) {
		files = append(files, m.File(path))
	}
	for _, stage := range []func(*workspace.File) []Remark{p.sameText, p.sameObjects} {
		if v.failures = slices.Concat(parallel.Map(files, stage)...); len(v.failures) > 0 {
			return v
		}
	}
	for _, rendered := range parallel.Map(files, p.sameRendering) {
		v.add(rendered)
	}
	if len(v.failures) == 0 {
		v.failures = m.sameBuilds(texts)
	}
	return v
}

// migrated returns an object as it is afterwards.
func (p proof) migrated(object *build.Object) *build.Object {
	return p.after.ObjectsIn(p.after.File(object.File.Path))[slices.Index(p.ObjectsIn(object.File), object)]
}

// sameText checks that the file still parses, to as many objects, and has every comment.
func (p proof) sameText(file *workspace.File) []Remark {
	if !file.IsParsed() {
		return nil // it holds only entries of builds, which are proven by building
	}
	after := p.after.File(file.Path)
	if len(after.Problems) > len(file.Problems) || len(after.Objects) != len(file.Objects) || len(after.Documents) != len(file.Documents) {
		return []Remark{{
			File:    file,
			Message: "the file's layout cannot be kept; write it in block style, without tags or anchors on the fields that move",
		}}
	}
	for i, document := range file.Documents {
		was, is := document.Span.In(file.Text), after.Documents[i].Span.In(after.Text)
		if was == is {
			continue
		}
		for _, span := range document.Comments() {
			if comment := strings.TrimSpace(span.In(file.Text)); strings.Count(is, comment) == 0 {
				return []Remark{{file, span, "this comment would be lost; put it on a line of its own, above a key"}}
			}
		}
		for _, span := range looseLines(document) {
			if !strings.Contains(is, file.Text[max(text.LineStart(file.Text, span.Start)-1, 0):span.End]) {
				return []Remark{looseRemark(file, span)}
			}
		}
	}
	return nil
}

// sameObjects checks that each object equals upstream's conversion of what it was, and has no new fault.
func (p proof) sameObjects(file *workspace.File) (failures []Remark) {
	for _, object := range p.ObjectsIn(file) {
		var differences []difference
		if p.needsMigration(object) && !object.Fragment { // a patch is proven by the builds that apply it
			before, after := p.Admit(object).Result, p.after.Admit(p.migrated(object)).Result
			differences = p.compareAdmitted(object.Group(), object.Kind, before, after, p.meantToDiffer(object)...)
		}
		for _, d := range differences {
			failures = append(failures, remarkAt(object, writtenPath(object, d.path),
				"%s; write what is meant there in a form that both versions take", d.text))
		}
	}
	return failures
}

func writtenPath(object *build.Object, hub manifest.Path) manifest.Path {
	return model.ViewOf(object.Value).Path(model.HubPath(hub))
}

// compareAdmitted compares the cluster's answers to an object before and after, as it would serve them in v1beta2.
func (p proof) compareAdmitted(group, kind string, before, after *admission.Result, aside ...manifest.Path) []difference {
	if gained := gainedFaults(kind, before.Faults, after.Faults); gained != nil {
		return gained
	}
	version := p.newVersion(group, kind)
	was, err := before.Served(version)
	if err != nil {
		return []difference{{text: err.Error()}}
	}
	is, err := after.Served(version)
	if err != nil {
		return []difference{{text: err.Error()}}
	}
	for _, path := range aside {
		manifest.Delete(was, path)
		manifest.Delete(is, path)
	}
	return differ(kind, was, is, nil)
}

// meantToDiffer returns the parts of an object that matter only for what they generate, which is compared by rendering.
func (p proof) meantToDiffer(object *build.Object) (paths []manifest.Path) {
	// Only v1beta1's CRD gives a template the strategy that the control plane's webhook sets anyway.
	strategy := model.Hub("spec.template.spec.rollout.strategy")
	if object.Kind == "KubeadmControlPlaneTemplate" && !model.ViewOf(object.Value).Has(strategy.Dot("rollingUpdate.maxSurge")) {
		return []manifest.Path{strategy.InHub()}
	}
	for _, slot := range p.oldSlots(object) {
		paths = append(paths, slot.Hub.Child("apiVersion").InHub())
	}
	if paths != nil && len(p.oldOperations(object)) > 0 {
		paths = append(paths, patchesPath)
	}
	return paths
}
