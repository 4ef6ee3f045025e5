package patches

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/feature/migrate/reshape"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// translate gives one operation its v1beta2 path and value, and records the steps that it becomes.
func (r *rewriter) translate(s *step) {
	old := manifest.ParsePointer(s.field("path").Value.Text())
	places := reshape.Places(s.Kind, old)
	_, move := model.ToV1Beta2(s.Kind, old)
	switch {
	case len(old) != len(s.source.Target) || slices.ContainsFunc(old[:min(len(old), firstFreeKey(s.Kind, old))], hasPlaceholder):
		r.refuse(s.source, "has a placeholder in its path, which may name a field that moves; write the path out")
	case places == nil:
		s.entry.Remove()
		r.dropped = append(r.dropped, s.source)
	case move != nil && move.Change == model.ToArgs && len(old) > len(move.Old):
		r.translateArg(s, places[0].Parent(), old.Last())
	case s.op == "remove":
		s.become(s.op, places[0])
		r.steps = append(r.steps, s)
		for _, place := range places[1:] {
			s = r.follow(s, place, operation("remove", place))
		}
	case s.source.Variable != "":
		r.translateVariable(s, old, places)
	case s.source.Template != "":
		r.translateTemplate(s, old, places[0])
	default:
		r.translateLiteral(s, old, places[0])
	}
}

// firstFreeKey returns how many segments of a path decide whether it moves.
func firstFreeKey(kind string, path manifest.Path) int {
	for depth := range path {
		_, move := model.ToV1Beta2(kind, path[:depth])
		if !reshape.Reaches(kind, path[:depth]) || move != nil && move.Change == model.ToArgs {
			return depth
		}
	}
	return len(path)
}

// follow adds an operation below a step, for a part of its value that v1beta2 keeps elsewhere.
func (r *rewriter) follow(s *step, path manifest.Path, written *yamledit.Node) *step {
	next := &step{
		definition: s.definition, source: s.source, entry: s.entry.InsertAfter(written),
		op: written.At(manifest.Path{"op"}).Text(), path: path,
	}
	if value := written.At(manifest.Path{"value"}); value != nil {
		next.value, next.literal = value, true
	}
	r.steps = slices.Insert(r.steps, slices.Index(r.steps, s)+1, next)
	return next
}

// translateArg turns an operation on a key of a map of arguments into one that appends to the list.
func (r *rewriter) translateArg(s *step, list manifest.Path, name string) {
	s.arg, s.path, r.steps = name, list.Child("-"), append(r.steps, s)
	switch {
	case s.op == "remove":
		return
	case s.source.Variable != "":
		s.setTemplate(argTemplate(name, "{{ "+variableExpression(s.source.Variable)+" | quote }}"))
	case s.source.Template != "":
		s.setTemplate(argTemplate(name, s.field("valueFrom.template").Value.Text()))
	case s.source.Value == nil:
		s.op = "remove" // a cluster drops an argument that is null
		return
	default:
		s.field("value").Value.Nest(manifest.Fields{{Key: "name", Value: name}}, "value")
	}
	s.become("add", s.path)
}

func (s *step) setTemplate(source string) {
	from := s.field("valueFrom.template")
	if from == nil {
		from = s.field("valueFrom.variable")
		from.Rename("template")
	}
	if from.Value.Text() != source {
		from.Value.Set(source)
	}
}

// piece is a part of a value, at its v1beta2 path.
type piece struct {
	path  manifest.Path
	value *yamledit.Node
}

// reshaped is an operation's value in v1beta2.
type reshaped struct {
	value   *yamledit.Node // nil if nothing is left of it
	outside []piece        // the parts that leave the operation's path
	fields  []reshape.Field
	rest    *yamledit.Node // what is left around them, which may hold comments
}

// reshapeValue converts a value that is written at an old path, as it would be converted inside a template.
func (s *step) reshapeValue(value *yamledit.Node, old, place manifest.Path, sorted bool) (reshaped, *reshape.Obstacle) {
	var nested any = value
	for _, segment := range slices.Backward(old) {
		if isItem(segment) {
			nested = []any{nested}
		} else {
			nested = manifest.Fields{{Key: segment, Value: nested}}
		}
	}
	root := yamledit.New(nested)
	fields, obstacle := reshape.Move(s.Kind, root)
	if obstacle != nil {
		return reshaped{}, obstacle
	}
	if sorted {
		reshape.SortArgs(fields)
	}
	result := reshaped{fields: fields, rest: root}
	take := func(path manifest.Path) *yamledit.Node {
		child := root.Find(firstItems(path))
		if child == nil {
			return nil
		}
		reshape.Prune(child.Value, shape.At(s.schema, path), path, nil)
		reshape.Complete(s.Kind, root, firstItems(path))
		return child.Take()
	}
	result.value = take(place)
	for _, field := range fields {
		for _, path := range field.Places {
			if field.Old.Under(firstItems(old)) && !path.Under(firstItems(place)) && field.Value != nil {
				result.outside = append(result.outside, piece{path, take(path)})
			}
		}
	}
	return result, nil
}

func isItem(segment string) bool { return segment == "-" || manifest.IsIndex(segment) }

func firstItems(path manifest.Path) manifest.Path {
	path = slices.Clone(path)
	for i, segment := range path {
		if isItem(segment) {
			path[i] = "0"
		}
	}
	return path
}

// record makes a step write a value, and notes whether that amounts to nothing.
func (r *rewriter) record(s *step, place manifest.Path, value *yamledit.Node) {
	s.become(s.op, place)
	s.value, r.steps = value, append(r.steps, s)
	s.clears = value != nil && !isItem(place.Last()) && reshape.IsRefusedZero(value, shape.At(s.schema, place))
}

func (r *rewriter) translateLiteral(s *step, old, place manifest.Path) {
	written := s.field("value")
	if written == nil || s.source.Value == nil {
		r.record(s, place, nil)
		return
	}
	result, obstacle := s.reshapeValue(written.Take(), old, place, true)
	if obstacle != nil {
		r.refuse(s.source, "cannot be converted: %s", obstacle.Advice)
		return
	}
	if result.value == nil {
		result.value = yamledit.New(manifest.Fields{})
	}
	written.Put(result.value)
	s.literal = true
	r.record(s, place, result.value)
	for _, part := range result.outside {
		s = r.follow(s, part.path, operation("add", part.path, manifest.Field{Key: "value", Value: part.value}))
	}
	s.entry.Inherit(result.rest)
}

// translateVariable keeps a variable whose value fits v1beta2 as it is, and lists a map of arguments with a Go template.
func (r *rewriter) translateVariable(s *step, old manifest.Path, places []manifest.Path) {
	_, move := model.ToV1Beta2(s.Kind, old)
	path := model.ParseVariablePath(s.source.Variable)
	var declared *shape.Schema
	if variable := r.Variable(path[0]); variable != nil {
		declared = shape.At(variable.Schema, path[1:])
	}
	switch inside := movedInside(s.Kind, old, declared); {
	case move != nil && move.Change == model.ToArgs:
		s.setTemplate(eachArg(variableExpression(s.source.Variable), "", "- name: {{ $name | quote }}", "  value: {{ $value | quote }}"))
	case move != nil && move.Change == model.ToSeconds:
		r.refuse(s.source,
			"takes %s from variable %q, but v1beta2 wants a number of seconds; "+
				"make the variable an integer, and write `template: \"{{ %s }}s\"`",
			old.Last(), s.source.Variable, variableExpression(s.source.Variable))
		return
	case inside != nil:
		r.refuse(s.source, "takes all of %s from variable %q, and v1beta2 changes %s; set its fields one by one",
			old.Field(), s.source.Variable, inside[len(old)-1:])
		return
	}
	r.record(s, places[0], nil)
}

// movedInside returns a field that v1beta2 changes, and that a value of some schema may hold at a path.
func movedInside(kind string, path manifest.Path, s *shape.Schema) manifest.Path {
	for _, move := range model.Moves(kind) {
		if len(move.Old) > len(path) && path.Under(move.Old[:len(path)]) {
			if _, depth := shape.Descend(s, move.Old[len(path):]); len(path)+depth == len(move.Old) {
				return move.Old
			}
		}
	}
	return nil
}
