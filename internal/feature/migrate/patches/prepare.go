package patches

import (
	"cmp"
	"slices"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// preparation is an operation that one template needs before some step, for the steps to do what they did.
type preparation struct {
	slot      *model.Slot
	before    *step
	condition condition
	op        string
	path      manifest.Path
	value     *yamledit.Node
	computed  bool // whether value is a valueFrom
	// apart marks one that cannot stand right above its step, and goes into a new patch above the step's.
	apart bool
}

func (p *preparation) equals(other *preparation) bool {
	return p.before == other.before && p.condition == other.condition &&
		p.apart == other.apart && p.op == other.op && p.path.Equal(other.path) &&
		(p.value == nil || manifest.JSON(p.value.Value()) == manifest.JSON(other.value.Value()))
}

func (p *preparation) operation() *yamledit.Node {
	if p.value == nil {
		return operation(p.op, p.path)
	}
	if p.computed {
		return operation(p.op, p.path, manifest.Field{Key: "valueFrom", Value: p.value})
	}
	return operation(p.op, p.path, manifest.Field{Key: "value", Value: p.value})
}

// prepare adds the preparations of every template.
func (r *rewriter) prepare() {
	var all []*preparation
	for _, slot := range r.Slots {
		if r.moves(slot) {
			all = slices.Concat(all, r.parents(slot), r.argumentRemovals(slot))
		}
	}
	r.setApart(all)
	all = fold(all)
	r.addInPlace(all)
	r.addApart(all)
	for _, s := range slices.Clone(r.steps) {
		if s.arg != "" && s.op == "remove" { // the argument never gets into the list
			r.discard(s)
		}
	}
}

// setApart marks the preparations that their step's definition cannot hold, and those that must run before such a one.
func (r *rewriter) setApart(all []*preparation) {
	for changed := true; changed; {
		changed = false
		for _, p := range all {
			fits := p.condition == p.before.patch.condition && !slices.ContainsFunc(p.before.Slots, func(slot *model.Slot) bool {
				return !slices.ContainsFunc(all, func(same *preparation) bool { return same.slot == slot && same.equals(p) })
			})
			leads := slices.ContainsFunc(all[slices.Index(all, p)+1:], func(next *preparation) bool {
				return next.apart && next.slot == p.slot && next.before.patch == p.before.patch && next.path.Under(p.path)
			})
			if !p.apart && (!fits || leads) {
				p.apart, changed = true, true
			}
		}
	}
}

// fold writes a new parent inside the value of its own new parent, where both are added at once.
func fold(all []*preparation) (folded []*preparation) {
	for _, p := range all {
		at := slices.IndexFunc(folded, func(outer *preparation) bool {
			return outer.slot == p.slot && outer.op == "add" && p.op == "add" &&
				outer.before == p.before && outer.condition == p.condition && outer.apart == p.apart &&
				p.path.Parent().Under(outer.path) && outer.value.At(p.path.Parent()[len(outer.path):]) != nil
		})
		if at < 0 {
			folded = append(folded, p)
		} else {
			folded[at].value.At(p.path.Parent()[len(folded[at].path):]).Append(p.path.Last(), p.value)
		}
	}
	return folded
}

func (r *rewriter) addInPlace(all []*preparation) {
	for _, p := range all {
		if !p.apart && p.slot == p.before.Slots[0] {
			p.before.entry.InsertBefore(p.operation())
		}
	}
}

// addApart gives the other preparations new patches, one for each run of them with the same place and condition.
func (r *rewriter) addApart(all []*preparation) {
	all = slices.DeleteFunc(slices.Clone(all), func(p *preparation) bool { return !p.apart })
	position := func(p *preparation) int {
		return slices.IndexFunc(r.steps, func(s *step) bool { return s.patch == p.before.patch })
	}
	slices.SortStableFunc(all, func(a, b *preparation) int {
		return cmp.Or(position(a)-position(b), len(a.path)-len(b.path), cmp.Compare(a.condition, b.condition))
	})
	for len(all) > 0 {
		first, count := all[0], 1
		for count < len(all) && all[count].before.patch == first.before.patch && all[count].condition == first.condition {
			count++
		}
		own := r.newPatch("prepare-"+first.before.patch.name, first.condition, first.before.patch.entry.InsertBefore)
		for _, slot := range r.Slots {
			var operations []any
			for _, p := range all[:count] {
				if p.slot == slot {
					operations = append(operations, p.operation())
				}
			}
			if operations != nil {
				r.addDefinition(own, slot, yamledit.New(operations))
			}
		}
		all = all[count:]
	}
}

// addDefinition has a new patch apply some operations to one slot. Worker classes that need the same share a definition.
func (r *rewriter) addDefinition(p *patch, slot *model.Slot, operations *yamledit.Node) {
	definitions := p.entry.Value.At(manifest.Path{"definitions"})
	match := manifest.Fields{{Key: "controlPlane", Value: true}}
	if slot.TopologyPart != model.ControlPlanePart {
		worker := r.Workers[slices.IndexFunc(r.Workers, func(w model.Worker) bool {
			return w.TopologyPart == slot.TopologyPart && w.Name == slot.Worker
		})]
		name, key := r.text(worker.Path.Child("class")), string(slot.TopologyPart)+"Class"
		for _, d := range definitions.Children {
			names := d.Value.At(manifest.Path{"selector", "matchResources", key, "names"})
			if names != nil && manifest.JSON(d.Value.At(manifest.Path{"jsonPatches"}).Value()) == manifest.JSON(operations.Value()) {
				names.Append("", yamledit.New(name))
				return
			}
		}
		match = manifest.Fields{{Key: key, Value: manifest.Fields{{Key: "names", Value: []any{name}}}}}
	}
	selector := manifest.Fields{
		{Key: "apiVersion", Value: slot.Group + "/" + model.V1Beta2},
		{Key: "kind", Value: slot.Kind}, {Key: "matchResources", Value: match},
	}
	definitions.Append("", yamledit.New(manifest.Fields{{Key: "selector", Value: selector}, {Key: "jsonPatches", Value: operations}}))
}
