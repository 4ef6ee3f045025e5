// Package patches rewrites the inline patches of a ClusterClass for kubeadm templates in their v1beta2 shape.
//
// Each operation is translated alone; then the class gets what v1beta2 makes necessary around them. The package proves nothing.
package patches

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/feature/migrate/reshape"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// Class is a ClusterClass whose references are moving to v1beta2.
type Class struct {
	*model.Class
	Tree    *yamledit.Node
	Catalog *schema.Catalog
	// Templates holds the slots that move.
	Templates map[*model.Slot]Template
	// Blank holds the paths of the variables that some Cluster sets to "".
	Blank map[string]bool
}

// Template is what the patches find in a slot.
type Template struct {
	// Old and New are the template as a cluster serves it in each version. They are nil if it is not known, and Gap says why.
	Old, New map[string]any
	Gap      string
	// Tree is the template's text with its fields moved, to copy from.
	Tree *yamledit.Node
	// Overlaid lists the v1beta1 fields that a kustomization may write.
	Overlaid []manifest.Path
}

// patch is an entry of spec.patches.
type patch struct {
	entry     *yamledit.Child
	name      string
	condition condition
}

// definition is a selector with its operations.
type definition struct {
	*model.Definition
	patch  *patch
	entry  *yamledit.Child
	schema *shape.Schema // of the patched template, in v1beta2
}

// step is an operation in v1beta2.
type step struct {
	*definition
	source *model.Operation
	entry  *yamledit.Child
	op     string
	path   manifest.Path
	// value is what an add or a replace writes, with placeholders for what a Go template computes. It is nil if nothing is known.
	value   *yamledit.Node
	literal bool
	// arg is the name of the argument that the step sets or removes; path then leads to the end of its list.
	arg string
	// clears marks a step whose value is empty, which v1beta2 refuses.
	clears bool
}

type rewriter struct {
	Class
	definitions []*definition
	steps       []*step // in the order in which they apply
	names       map[string]bool
	dropped     []*model.Operation
	obstacles   []*reshape.Obstacle
}

// Rewrite changes the patches in the class's tree. It returns the operations that are gone because v1beta2 lacks their field.
func Rewrite(class Class) (dropped []*model.Operation, obstacles []*reshape.Obstacle) {
	r := &rewriter{Class: class, names: map[string]bool{}}
	for _, stage := range []func(){
		r.translateAll, r.followCrossingFields, r.guardEmptyValues, r.separateOverrides, r.settleRemovals, r.prepare, r.tidy,
	} {
		if stage(); r.obstacles != nil {
			return nil, r.obstacles
		}
	}
	return r.dropped, nil
}

func (r *rewriter) refuse(operation *model.Operation, format string, args ...any) {
	r.obstacles = append(r.obstacles,
		reshape.Obstaclef(operation.Path, "patch %q "+format, append([]any{operation.Patch.Name}, args...)...))
}

func (r *rewriter) translateAll() {
	for _, written := range r.Patches {
		p := &patch{
			entry: r.Tree.Find(written.Path), name: r.text(written.Path.Child("name")),
			condition: condition(r.text(written.Path.Child("enabledIf"))),
		}
		r.names[p.name] = true
		for _, d := range written.Definitions {
			if len(d.Slots) > 0 && slices.ContainsFunc(d.Slots, r.moves) {
				r.translateDefinition(&definition{Definition: d, patch: p, entry: r.Tree.Find(d.Path)})
			}
		}
	}
}

func (r *rewriter) moves(slot *model.Slot) bool {
	_, found := r.Templates[slot]
	return found
}

// text returns a string of the class with its placeholders as they are written, or "".
func (r *rewriter) text(path manifest.Path) string {
	if node := r.Tree.At(path); node != nil {
		return node.Text()
	}
	return ""
}

func (r *rewriter) translateDefinition(d *definition) {
	moved := *d.Definition
	moved.APIVersion = d.Slots[0].Group + "/" + model.V1Beta2
	d.schema, r.definitions = model.PatchSchema(r.Catalog, &moved, false), append(r.definitions, d)
	var steps []*step
	for _, operation := range d.Operations {
		steps = append(steps, &step{definition: d, source: operation, entry: r.Tree.Find(operation.Path), op: operation.Op})
	}
	selector := r.Tree.At(d.Path.Dot("selector.apiVersion"))
	if selector == nil || selector.Substituted || slices.ContainsFunc(steps, func(s *step) bool {
		return s.entry == nil || s.field("path") == nil
	}) {
		r.obstacles = append(r.obstacles, reshape.Obstaclef(d.Path, "a placeholder stands for part of this definition; write it out"))
		return
	}
	selector.Set(moved.APIVersion)
	for _, s := range steps {
		r.translate(s)
	}
}

// tidy removes the definitions and the patches that have lost all their operations.
func (r *rewriter) tidy() {
	isEmpty := func(node *yamledit.Node, key string) bool {
		list := node.At(manifest.P(key))
		return list != nil && list.Kind == manifest.Sequence && len(list.Children) == 0
	}
	for _, d := range r.definitions {
		if !isEmpty(d.entry.Value, "jsonPatches") {
			continue
		}
		if d.entry.Remove(); isEmpty(d.patch.entry.Value, "definitions") {
			d.patch.entry.Remove()
		}
	}
	if isEmpty(r.Tree, "spec.patches") {
		r.Tree.Find(manifest.P("spec.patches")).Remove()
	}
}

func (s *step) field(dotted string) *yamledit.Child { return s.entry.Value.Find(manifest.P(dotted)) }

// become changes what the operation does, and where.
func (s *step) become(op string, path manifest.Path) {
	for key, value := range map[string]string{"op": op, "path": path.Pointer()} {
		if written := s.field(key).Value; written.Text() != value {
			written.Set(value)
		}
	}
	for _, key := range []string{"value", "valueFrom"} {
		if written := s.field(key); written != nil && op == "remove" {
			written.Remove()
		}
	}
	s.op, s.path = op, path
}

// discard removes a step from the class.
func (r *rewriter) discard(s *step) {
	s.entry.Remove()
	r.steps = slices.DeleteFunc(r.steps, func(other *step) bool { return other == s })
}

func operation(op string, path manifest.Path, value ...manifest.Field) *yamledit.Node {
	return yamledit.New(append(manifest.Fields{{Key: "op", Value: op}, {Key: "path", Value: path.Pointer()}}, value...))
}
