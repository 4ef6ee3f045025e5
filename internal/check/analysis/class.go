package analysis

import (
	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Class is a ClusterClass of one snapshot, with its templates.
type Class struct {
	*Prepared
	Object *build.Object
	// Templates holds the object in each slot that resolves.
	Templates map[*model.Slot]*build.Object

	// digest names the class and its templates, and which objects those are.
	digest digest.Sum
}

// slotInput is all that the preparation of a class takes from one of its slots.
type slotInput struct {
	// template is nil if the slot does not resolve, and ambiguous then says whether that is because there are several.
	template  *build.Object
	ambiguous bool
	admitted  Admission
	// leftToPatches are the required fields that the template lacks and a patch supplies.
	leftToPatches []manifest.Path
}

// ClassOf returns the class of a Cluster, or nil.
func (a *Analysis) ClassOf(cluster *build.Object) *Class {
	if class := a.ResolveClass(cluster).Object; class != nil {
		return a.Class(class)
	}
	return nil
}

// Written reads a ClusterClass without admitting it.
func (a *Analysis) Written(class *build.Object) *model.Class {
	return a.cache.written.get(classKey{a.Target.Release, class.Digest()}, func() *model.Class {
		written := model.ReadClass(class.Object)
		written.Builtins = a.Target.Release.Builtins()
		return written
	})
}

// Class finds the templates of a ClusterClass, and prepares it unless one of equal content has been.
func (a *Analysis) Class(object *build.Object) *Class {
	return a.classes.get(object, func() *Class {
		written := a.Written(object)
		var content, identity digest.Builder
		content.Add(a.content(object))
		identity.Add(digest.Sum(object.ID()))
		inputs := make([]slotInput, len(written.Slots))
		for i, slot := range written.Slots {
			inputs[i] = a.slotInput(object, slot)
			inputs[i].addTo(a, &content, &identity)
		}
		prepared := a.cache.prepared.get(contentKey{a.Target, content.Sum()}, func() *Prepared {
			return a.prepare(object, written, inputs)
		})
		identity.Add(content.Sum())
		class := &Class{Prepared: prepared, Object: object, Templates: map[*model.Slot]*build.Object{}, digest: identity.Sum()}
		for i, slot := range prepared.Slots {
			if inputs[i].template != nil {
				class.Templates[slot] = inputs[i].template
			}
		}
		return class
	})
}

func (a *Analysis) slotInput(class *build.Object, slot *model.Slot) slotInput {
	resolved := a.Resolve(class.Unit, slot.Referent)
	if resolved.Object == nil {
		return slotInput{ambiguous: len(resolved.Candidates) > 0}
	}
	input := slotInput{template: resolved.Object}
	// A slot that names a Cluster or a class is mistaken, and admitting that object would need this class again.
	if resolved.Object.Is("Cluster") || resolved.Object.Is("ClusterClass") {
		return input
	}
	input.admitted = a.Admit(resolved.Object)
	for _, fault := range input.admitted.Faults() {
		if fault.IsMissing() && a.IsLeftToPatch(resolved.Object, fault.Path) {
			input.leftToPatches = append(input.leftToPatches, fault.Path)
		}
	}
	return input
}

func (s slotInput) addTo(a *Analysis, content, identity *digest.Builder) {
	content.Bool(s.ambiguous)
	content.Bool(s.template != nil)
	if s.template != nil {
		content.Add(a.content(s.template))
		identity.Add(digest.Sum(s.template.ID()))
	}
	content.Int(len(s.leftToPatches))
	for _, path := range s.leftToPatches {
		content.Strings(path...)
	}
}
