package gotemplate

import (
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Use is what a template does with a value that it reads.
type Use int

// The uses.
const (
	Computed Use = iota // given to a function, or kept in a variable
	Printed             // written to the output, perhaps in quotes
	Tested              // only its emptiness matters, as in if and with
	Iterated            // by range
)

// Read is one place where a template takes a value from its data.
type Read struct {
	// Path leads from the data's root, through any range and with. "*" is each item or value.
	Path manifest.Path
	// Names are the spans of the last segments of Path, which are written at this place.
	Names []text.Span
	Span  text.Span
	Use   Use
	// AsJSON marks a value that is printed by toJson.
	AsJSON bool
	// Guarded marks a read under a condition on the same value, or one that has a default.
	Guarded bool
	// Conditional marks a read under a condition on any value.
	Conditional bool
	// Compared is the literal that eq, ne, lt, le, gt or ge compares the value with.
	Compared *Literal
}

// Literal is a constant in a template: an int64, a float64, a string or a bool.
type Literal struct {
	Span     text.Span
	Value    any
	Function string
}

// scope is what dot and the variables stand for. A nil *Path is a value that does not come straight from the data.
type scope struct {
	variables map[string]*manifest.Path // "." among them
	guards    []manifest.Path
}

func newScope(dotIsData bool) scope {
	var root *manifest.Path
	if dotIsData {
		root = &manifest.Path{}
	}
	return scope{variables: map[string]*manifest.Path{".": root, "$": root}}
}

func (s scope) inner() scope { return scope{maps.Clone(s.variables), slices.Clip(s.guards)} }

type readFinder struct {
	reads     []Read
	functions map[string]any
}

// none is the index of no read.
const none = -1

func (f *readFinder) list(list *parse.ListNode, s scope) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			read := f.pipe(node.Pipe, s)
			if f.declare(node.Pipe, f.pathOf(read), s); len(node.Pipe.Decl) == 0 {
				f.use(read, Printed)
			}
		case *parse.IfNode:
			f.branch(&node.BranchNode, s)
		case *parse.WithNode:
			f.branch(&node.BranchNode, s)
		case *parse.RangeNode:
			f.branch(&node.BranchNode, s)
		case *parse.TemplateNode:
			f.pipe(node.Pipe, s)
		}
	}
}

func (f *readFinder) branch(node *parse.BranchNode, outer scope) {
	s, first := outer.inner(), len(f.reads)
	read := f.pipe(node.Pipe, s)
	subject := f.pathOf(read)
	for _, condition := range f.reads[first:] {
		s.guards = append(s.guards, condition.Path)
	}
	otherwise := s.inner()
	if f.use(read, Tested); node.NodeType == parse.NodeRange && subject != nil {
		f.use(read, Iterated)
		subject = new(subject.Child("*"))
	}
	if f.declare(node.Pipe, subject, s); node.NodeType != parse.NodeIf {
		s.variables["."] = subject
	}
	f.list(node.List, s)
	f.list(node.ElseList, otherwise)
	for name, before := range outer.variables { // what a branch assigns is no longer known after it
		if name != "." && (s.variables[name] != before || otherwise.variables[name] != before) {
			outer.variables[name] = nil
		}
	}
}

func (f *readFinder) declare(pipe *parse.PipeNode, value *manifest.Path, s scope) {
	for i, variable := range pipe.Decl {
		if s.variables[variable.Ident[0]] = nil; i == len(pipe.Decl)-1 && !pipe.IsAssign {
			s.variables[variable.Ident[0]] = value
		}
	}
}

func (f *readFinder) pathOf(read int) *manifest.Path {
	if read == none {
		return nil
	}
	return new(f.reads[read].Path)
}

func (f *readFinder) use(read int, use Use) {
	if read != none {
		f.reads[read].Use = use
	}
}

// pipe returns the read whose value the pipeline gives unchanged, or none.
func (f *readFinder) pipe(pipe *parse.PipeNode, s scope) int {
	if pipe == nil {
		return none
	}
	result := none
	for i, command := range pipe.Cmds {
		function, isCall := command.Args[0].(*parse.IdentifierNode)
		var args []int
		for _, arg := range command.Args {
			args = append(args, f.operand(arg, s))
		}
		if !isCall {
			result = args[0]
			continue
		}
		if i > 0 {
			args = append(args, result)
		}
		result = f.call(function.Ident, command.Args[1:], args[1:], s)
	}
	return result
}

func (f *readFinder) call(name string, nodes []parse.Node, args []int, s scope) int {
	switch name {
	case "index", "get", "hasKey":
		if len(args) != len(nodes) || len(args) < 2 || args[0] == none {
			return none
		}
		for _, key := range nodes[1:] {
			f.extend(args[0], key, s)
		}
		if name != "hasKey" {
			return args[0]
		}
		f.use(args[0], Tested)
	case "quote", "squote", "toJson":
		if len(args) == 1 && args[0] != none {
			f.reads[args[0]].Use, f.reads[args[0]].AsJSON = Printed, name == "toJson"
		}
	case "not", "empty", "and", "or":
		for _, arg := range args {
			if f.use(arg, Tested); arg != none && (name == "and" || name == "or") {
				f.reads[arg].Use, f.reads[arg].Guarded = Computed, true
			}
		}
	case "default", "coalesce":
		for _, arg := range args {
			if arg != none {
				f.reads[arg].Guarded = true
			}
		}
	case "eq", "ne", "lt", "le", "gt", "ge":
		f.compare(name, nodes, args)
	}
	return none
}

// extend makes a read go one key deeper, as index does.
func (f *readFinder) extend(index int, key parse.Node, s scope) {
	read, segment, span := &f.reads[index], "*", text.At(int(key.Position()))
	if literal, ok := key.(*parse.StringNode); ok {
		segment, span = literal.Text, text.Span{Start: int(literal.Pos) + 1, End: int(literal.Pos) + len(literal.Quoted) - 1}
		read.Span.End = span.End + 1
	}
	read.Path, read.Names = read.Path.Child(segment), append(read.Names, span)
	read.Guarded = s.guarding(read.Path)
}

func (f *readFinder) compare(name string, nodes []parse.Node, args []int) {
	subject := slices.IndexFunc(args, func(arg int) bool { return arg != none })
	for _, node := range nodes {
		literal := &Literal{Span: text.Span{Start: int(node.Position()), End: int(node.Position()) + len(node.String())}, Function: name}
		switch node := node.(type) {
		case *parse.NumberNode:
			if literal.Value = node.Int64; strings.ContainsAny(node.Text, ".eE") {
				literal.Value = node.Float64
			}
		case *parse.StringNode:
			literal.Value = node.Text
		case *parse.BoolNode:
			literal.Value = node.True
		}
		if literal.Value != nil && subject >= 0 && len(args) == 2 {
			f.reads[args[subject]].Compared = literal
		}
	}
}

func (f *readFinder) operand(node parse.Node, s scope) int {
	start := int(node.Position())
	switch node := node.(type) {
	case *parse.IdentifierNode:
		f.functions[node.Ident] = nil
	case *parse.DotNode:
		return f.add(s, ".", start, 1, nil)
	case *parse.FieldNode:
		if len(node.Ident) > 1 { // the parser gives the position of the second name
			start -= 1 + len(node.Ident[0])
		}
		return f.add(s, ".", start, 0, node.Ident)
	case *parse.VariableNode:
		if len(node.Ident) > 1 {
			start -= len(node.Ident[0])
		}
		return f.add(s, node.Ident[0], start, len(node.Ident[0]), node.Ident[1:])
	case *parse.PipeNode:
		return f.pipe(node, s)
	case *parse.ChainNode:
		read := f.operand(node.Node, s)
		if read != none {
			f.reads[read].addFields(start, node.Field)
			f.reads[read].Guarded = s.guarding(f.reads[read].Path)
		}
		return read
	}
	return none
}

// add records a read of fields from a variable or from dot, whose own text is baseLength long.
func (f *readFinder) add(s scope, variable string, start, baseLength int, fields []string) int {
	base := s.variables[variable]
	if base == nil {
		return none
	}
	read := Read{Path: *base, Conditional: len(s.guards) > 0, Span: text.Span{Start: start, End: start + baseLength}}
	read.addFields(read.Span.End, fields)
	read.Guarded = s.guarding(read.Path)
	f.reads = append(f.reads, read)
	return len(f.reads) - 1
}

func (r *Read) addFields(at int, fields []string) {
	for _, field := range fields {
		name := text.Span{Start: at + 1, End: at + 1 + len(field)}
		r.Path, r.Names, r.Span.End, at = r.Path.Child(field), append(r.Names, name), name.End, name.End
	}
}

func (s scope) guarding(path manifest.Path) bool {
	return slices.ContainsFunc(s.guards, func(guard manifest.Path) bool { return guard.Under(path) })
}

// NameSpan returns where the segment of Path at depth is written at this place, if it is.
func (r Read) NameSpan(depth int) (text.Span, bool) {
	if i := depth - (len(r.Path) - len(r.Names)); i >= 0 && i < len(r.Names) {
		return r.Names[i], true
	}
	return text.Span{}, false
}
