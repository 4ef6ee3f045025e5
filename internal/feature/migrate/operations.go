package migrate

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/feature/migrate/reshape"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// operation is one of a Kustomize JSON patch.
type operation struct {
	op    string
	path  manifest.Path
	value any
}

// convertOperations rewrites a JSON patch for v1beta2. Each operation that touches a changed field becomes the operations that lead
// from the converted object before it to the converted object after it.
func (m *migration) convertOperations(a application, list *yamledit.Node) *reshape.Obstacle {
	kind, states := a.base.Kind, a.States(a.built.Resource())
	for i, item := range slices.Clone(list.Children) {
		field := func(key string) string { return manifest.String(a.Value(), manifest.Path{}.Index(i).Child(key)) }
		old, at := operation{op: field("op"), path: manifest.ParsePointer(field("path"))}, manifest.Path{}.Index(i).Child("path")
		if !isChanged(kind, asIndexed(old.path)) && (field("from") == "" || !isChanged(kind, manifest.ParsePointer(field("from")))) {
			continue
		}
		if i+1 >= len(states) {
			return reshape.Obstaclef(at, "this patch fails as it is; correct that first, as `capi-ls check` explains")
		}
		before, obstacle := m.inNewShape(a, states[i])
		after, later := m.inNewShape(a, states[i+1])
		if obstacle != nil || later != nil {
			return reshape.Obstaclef(at, "this operation cannot be converted: %s", firstOf(later, obstacle).Advice)
		}
		rewriteOperation(item, translate(kind, old, before, after))
	}
	if len(list.Children) == 0 {
		return reshape.Obstaclef(nil, "v1beta2 has none of the fields that this patch sets; remove it")
	}
	return nil
}

func firstOf(obstacles ...*reshape.Obstacle) *reshape.Obstacle {
	return obstacles[slices.IndexFunc(obstacles, func(o *reshape.Obstacle) bool { return o != nil })]
}

// asIndexed writes the end of a list as an index, which is what the table of moved fields knows.
func asIndexed(path manifest.Path) manifest.Path {
	if path.Last() == "-" {
		return path.Parent().Index(0)
	}
	return path
}

func (m *migration) inNewShape(a application, object map[string]any) (map[string]any, *reshape.Obstacle) {
	root := yamledit.New(runtime.DeepCopyJSON(object))
	fields, obstacle := reshape.Move(a.base.Kind, root)
	if obstacle != nil {
		return nil, obstacle
	}
	reshape.SortArgs(fields)
	reshape.Prune(root, m.newVersion(a.base.Group(), a.base.Kind).Schema(), nil, nil)
	return manifest.Map(root.Value(), nil), nil
}

// translate keeps the author's operation, at the field's new path, if that has the same effect.
func translate(kind string, old operation, before, after map[string]any) []operation {
	needed := operationsBetween(before, after, nil)
	moved, _ := model.ToV1Beta2(kind, old.path)
	value, exists := manifest.Get(after, moved)
	isInside := func(o operation) bool { return o.path.Under(moved) }
	sets := old.op == "replace" || old.op == "test" || old.op == "add" && !manifest.IsIndex(old.path.Last())
	if sets && len(moved) > 0 && exists && !slices.ContainsFunc(needed, func(o operation) bool { return !isInside(o) }) {
		return []operation{{old.op, moved, value}}
	}
	return needed
}

// operationsBetween returns the operations that turn one value into another.
func operationsBetween(before, after any, path manifest.Path) (operations []operation) {
	was, is := manifest.Map(before, nil), manifest.Map(after, nil)
	switch {
	case reflect.DeepEqual(before, after):
		return nil
	case manifest.List(before, nil) != nil && manifest.List(after, nil) != nil:
		return listOperations(manifest.List(before, nil), manifest.List(after, nil), path)
	case was == nil || is == nil:
		return []operation{{"replace", path, after}}
	}
	for _, key := range manifest.Keys(was) {
		if _, stays := is[key]; !stays {
			operations = append(operations, operation{op: "remove", path: path.Child(key)})
		}
	}
	for _, key := range manifest.Keys(is) {
		if old, existed := was[key]; existed {
			operations = append(operations, operationsBetween(old, is[key], path.Child(key))...)
		} else {
			operations = append(operations, operation{"add", path.Child(key), is[key]})
		}
	}
	return operations
}

func listOperations(before, after []any, path manifest.Path) (operations []operation) {
	start, kept := 0, 0
	for start < min(len(before), len(after)) && reflect.DeepEqual(before[start], after[start]) {
		start++
	}
	for start+kept < min(len(before), len(after)) && reflect.DeepEqual(before[len(before)-1-kept], after[len(after)-1-kept]) {
		kept++
	}
	before, after = before[start:len(before)-kept], after[start:len(after)-kept]
	for i := range max(len(before), len(after)) {
		switch at := path.Index(start + i); {
		case i >= len(after):
			operations = append(operations, operation{op: "remove", path: path.Index(start + len(after))})
		case i < len(before):
			operations = append(operations, operationsBetween(before[i], after[i], at)...)
		case kept == 0:
			operations = append(operations, operation{"add", path.Child("-"), after[i]})
		default:
			operations = append(operations, operation{"add", at, after[i]})
		}
	}
	return operations
}

// rewriteOperation puts some operations in the place of a written one, whose text serves for the first as far as it can.
func rewriteOperation(item *yamledit.Child, operations []operation) {
	if operations == nil {
		item.Remove()
		return
	}
	for _, o := range slices.Backward(operations[1:]) {
		item.InsertAfter(yamledit.New(o.fields()))
	}
	written := item.Value
	for _, key := range []string{"from", "value"} {
		if child := written.Find(manifest.Path{key}); child != nil && (key == "from" || operations[0].op == "remove") {
			child.Remove()
		}
	}
	for _, field := range operations[0].fields() {
		if node := written.At(manifest.Path{field.Key}); node == nil {
			written.Append(field.Key, yamledit.New(field.Value))
		} else if !reflect.DeepEqual(node.Value(), field.Value) && (node.Kind != manifest.Scalar || any(node.Text()) != field.Value) {
			node.Set(field.Value)
		}
	}
}

func (o operation) fields() manifest.Fields {
	fields := manifest.Fields{{Key: "op", Value: o.op}, {Key: "path", Value: o.path.Pointer()}}
	if o.op == "remove" {
		return fields
	}
	return append(fields, manifest.Field{Key: "value", Value: o.value})
}
