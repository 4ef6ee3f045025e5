package explore

import (
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"
	"text/template/parse"

	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// These bound the reading of a chart, in which each call of a named template is followed on its own.
const (
	maxNodes = 1_000_000
	maxDepth = 200
)

type definition struct {
	file *File
	body *parse.ListNode
}

// walker follows the templates of a chart.
type walker struct {
	*Chart
	defined map[string]definition
	names   []string
	// contexts has the data that Helm gives the templates of each chart, by its scope.
	contexts map[string]*term
	template *Template
	// calls are the named templates that are being followed.
	calls               []string
	nodes, depth, loops int
	entry               int
}

// frame is the state of the text that is being followed.
type frame struct {
	file      *File
	dot       *term
	variables map[string]*variable
	branch    *Branch
	// printed gathers what a named template prints, and called is the condition of its call. They are nil in a printed file.
	printed *[]option
	called  *condition
}

type variable struct {
	*term
	declared *condition
	loops    int
}

func (w *walker) print(file *File, body *parse.ListNode) {
	scope := file.Scope.Pointer()
	if w.contexts[scope] == nil {
		values := w.Values
		for _, key := range file.Scope {
			values = values.key(key)
		}
		w.contexts[scope] = &term{kind: ofMapping, fields: map[string]*term{"Values": values.asTerm()}, rest: unknown}
	}
	w.template = &Template{File: file, top: &Branch{}}
	w.Templates = append(w.Templates, w.template)
	w.list(body, frame{file: file, branch: w.template.top}.with(w.contexts[scope]))
}

// with returns the frame in which a template starts.
func (f frame) with(data *term) frame {
	f.dot, f.variables = data, map[string]*variable{"$": {term: data}}
	return f
}

var apiVersion = regexp.MustCompile(`(?m)^\x{FEFF}?apiVersion:(.*)`)

func (w *walker) list(list *parse.ListNode, f frame) {
	if list == nil {
		return
	}
	w.depth++
	defer func() { w.depth-- }()
	for _, node := range list.Nodes {
		if w.nodes++; w.nodes > maxNodes || w.depth > maxDepth {
			w.template.IsPartial = true
			return
		}
		if w.calls == nil {
			w.entry = int(node.Position())
		}
		switch node := node.(type) {
		case *parse.TextNode:
			w.text(string(node.Text), f)
		case *parse.ActionNode:
			w.action(node.Pipe, f)
		case *parse.TemplateNode:
			w.output(w.include(node.Name, w.pipe(node.Pipe, f), f), f)
		case *parse.IfNode:
			w.branches(&node.BranchNode, f)
		case *parse.WithNode:
			w.branches(&node.BranchNode, f)
		case *parse.RangeNode:
			w.branches(&node.BranchNode, f)
		}
	}
}

var content = regexp.MustCompile(`(?m)^\s*[^#\s]`)

func (w *walker) text(written string, f frame) {
	if !content.MatchString(written) {
		return
	}
	if w.output(constant(strings.TrimSpace(written)), f); !strings.Contains(written, "apiVersion:") {
		return
	}
	for _, match := range apiVersion.FindAllStringSubmatch(written, -1) {
		if !slices.Contains(w.template.APIVersions, match[1]) {
			w.template.APIVersions = append(w.template.APIVersions, match[1])
		}
	}
}

func (w *walker) output(printed *term, f frame) {
	if f.branch.Prints = true; f.printed == nil {
		return
	}
	o := option{term: printed}
	if f.branch.when != f.called {
		o.when, o.given = f.branch.when, f.called
	}
	*f.printed = append(*f.printed, o)
}

func (w *walker) action(pipe *parse.PipeNode, f frame) {
	result := w.pipe(pipe, f)
	switch {
	case result.function == "fail":
	case len(pipe.Decl) == 0:
		result.passOn()
		f.branch.needs = append(f.branch.needs, result)
		w.output(result, f)
	case pipe.IsAssign:
		f.branch.Prints = true
	case pipe.Decl[0].Ident[0] == "$_": // it is run for what it changes, which may be read under another name
		f.branch.Prints = true
		if result.kind == ofChoice && result.options[0].kind != ofMapping {
			result.passOn()
		}
	}
}

func (w *walker) bind(name string, value *term, isAssign bool, f frame) {
	known := f.variables[name]
	if !isAssign || known == nil {
		f.variables[name] = &variable{value, f.branch.when, w.loops}
		return
	}
	if known.loops < w.loops { // the next round may read it in a part that has been followed already
		value.passOn()
	}
	if known.declared == f.branch.when {
		known.term = value
	} else {
		known.term = choice([]option{{f.branch.when, known.declared, value}, {term: known.term}}, false)
	}
}

// actionAt returns the index of the last action that starts at or before an offset.
func (f *File) actionAt(offset parse.Pos) int {
	return sort.Search(len(f.Actions), func(i int) bool { return f.Actions[i].Span.Start > int(offset) }) - 1
}

func (w *walker) branches(node *parse.BranchNode, outer frame) {
	f := outer
	f.variables = maps.Clone(outer.variables)
	subject := w.commands(node.Pipe, f)
	taken, dot := f, subject
	if node.NodeType == parse.NodeRange {
		dot = w.enterLoop(node, subject, f)
	}
	for i, declared := range node.Pipe.Decl {
		if w.bind(declared.Ident[0], unknown, node.Pipe.IsAssign, f); i == len(node.Pipe.Decl)-1 {
			w.bind(declared.Ident[0], dot, node.Pipe.IsAssign, f)
		}
	}
	if taken.variables = maps.Clone(f.variables); node.NodeType != parse.NodeIf {
		taken.dot = dot
	}
	isTrue, isFixed := subject.truth()
	if isTrue || !isFixed {
		taken.branch = w.branch(f, f.file.actionAt(node.Pipe.Pos), subject, true)
		if node.NodeType == parse.NodeRange {
			taken.branch.items = subject
		}
		w.list(node.List, taken)
	}
	if node.NodeType == parse.NodeRange {
		w.loops--
	}
	if node.ElseList == nil || isTrue {
		return
	}
	action := f.file.actionAt(node.ElseList.Pos)
	for action > 0 && f.file.Actions[action].Keyword != "else" {
		action--
	}
	f.branch = w.branch(f, action, subject, false)
	if int(node.ElseList.Pos) < f.file.Actions[action].Span.End { // "else if" holds only the next branch, which starts in the same action
		w.template.Branches = w.template.Branches[:len(w.template.Branches)-1]
	}
	w.list(node.ElseList, f)
}

// truth reports whether a term is true, and whether that is so with any values.
func (t *term) truth() (isTrue, isFixed bool) {
	return t.kind == ofConstant && isTruthy(t.constant), t.kind == ofConstant
}

func (w *walker) branch(f frame, action int, subject *term, is bool) *Branch {
	b := &Branch{File: f.file, Action: action, Entry: w.entry, loops: w.loops, when: &condition{f.branch.when, subject, is}}
	f.branch.inner, w.template.Branches = append(f.branch.inner, b), append(w.template.Branches, b)
	return b
}

var assigned = regexp.MustCompile(`(\$\w+)\s*=`)

// enterLoop returns the item of a loop.
func (w *walker) enterLoop(node *parse.BranchNode, items *term, f frame) *term {
	w.loops++
	if len(node.Pipe.Decl) == 2 && !slices.Contains([]string{"$i", "$idx", "$index", "$_"}, node.Pipe.Decl[0].Ident[0]) {
		items.hasShape(mappingShape)
	}
	// What the loop assigns is another value in its second round.
	start := f.file.actionAt(node.Pipe.Pos)
	for _, action := range f.file.Actions[start:max(start, f.file.Actions[start].Closer)] {
		if match := assigned.FindStringSubmatch(bodyOf(f.file, action)); match != nil && f.variables[match[1]] != nil {
			f.variables[match[1]].term = anyOf(f.variables[match[1]].term, unknown)
		}
	}
	return w.field(items, Each, Reader{})
}

func bodyOf(file *File, action gotemplate.Action) string { return action.Body.In(file.Source) }

// include follows a call of a named template, and returns what it prints.
func (w *walker) include(name string, data *term, caller frame) *term {
	defined, isDefined := w.defined[name]
	if !isDefined || slices.Contains(w.calls, name) {
		data.passOn()
		return unknown
	}
	outer, printed := w.calls, []option{}
	w.calls = append(slices.Clip(outer), name)
	prints := caller.branch.Prints
	w.list(defined.body, frame{file: defined.file, branch: caller.branch, printed: &printed, called: caller.branch.when}.with(data))
	w.calls, caller.branch.Prints = outer, prints
	if len(printed) == 1 && printed[0].when == nil {
		return &term{kind: ofCall, function: "toString", args: []*term{printed[0].term}}
	}
	// Its first part stands for the text. That is enough to tell whether it is empty, or which of several words it is.
	first := &term{kind: ofChoice, options: append(printed[:min(len(printed), maxOptions)], option{term: constant("")})}
	return &term{kind: ofCall, function: "toString", args: []*term{first}}
}

func (w *walker) pipe(pipe *parse.PipeNode, f frame) *term {
	if pipe == nil {
		return constant(nil)
	}
	result := w.commands(pipe, f)
	for _, declared := range pipe.Decl {
		w.bind(declared.Ident[0], result, pipe.IsAssign, f)
	}
	return result
}

func (w *walker) commands(pipe *parse.PipeNode, f frame) (result *term) {
	for _, command := range pipe.Cmds {
		c := invocation{frame: f, nodes: command.Args[1:]}
		for _, arg := range c.nodes {
			c.args = append(c.args, w.operand(arg, f))
		}
		if result != nil {
			c.args = append(c.args, result)
		}
		if function, isCall := command.Args[0].(*parse.IdentifierNode); isCall {
			result = w.call(function.Ident, c)
		} else if result = w.operand(command.Args[0], f); c.args != nil { // a method
			(&term{kind: ofList, args: append(c.args, result)}).passOn()
			result = unknown
		}
	}
	return result
}

func (w *walker) operand(node parse.Node, f frame) *term {
	w.nodes++
	start := int(node.Position())
	switch node := node.(type) {
	case *parse.DotNode:
		return f.dot
	case *parse.FieldNode:
		if len(node.Ident) > 1 { // the parser gives the position of the second name
			start -= 1 + len(node.Ident[0])
		}
		return w.fields(f.dot, node.Ident, start, f)
	case *parse.VariableNode:
		if known := f.variables[node.Ident[0]]; known != nil {
			return w.fields(known.term, node.Ident[1:], start, f)
		}
	case *parse.ChainNode:
		return w.fields(w.operand(node.Node, f), node.Field, start, f)
	case *parse.PipeNode:
		return w.pipe(node, f)
	case *parse.IdentifierNode:
		return w.call(node.Ident, invocation{frame: f})
	case *parse.StringNode:
		return constant(node.Text)
	case *parse.BoolNode:
		return constant(node.True)
	case *parse.NilNode:
		return constant(nil)
	case *parse.NumberNode:
		if node.IsInt && !strings.ContainsAny(node.Text, ".eE") {
			return constant(int(node.Int64))
		}
		return constant(node.Float64)
	}
	return unknown
}

// fields follows a chain of keys, whose first dot is at an offset.
func (w *walker) fields(from *term, keys []string, offset int, f frame) *term {
	for _, key := range keys {
		span := text.Span{Start: offset + 1, End: offset + 1 + len(key)}
		if slices.Contains([]string{"AsMap", "YAML"}, key) { // methods of .Values
			from.passOn()
		}
		if from.kind == ofValues || from.kind == ofChoice {
			f.branch.parents = append(f.branch.parents, from)
		}
		from, offset = w.field(from, key, Reader{f.file, span}), span.End
	}
	return from
}

// field returns what a term has under a key, which may be Each.
func (w *walker) field(of *term, key string, reader Reader) *term {
	const deepest = 40 // a mapping may be its own rest
	w.depth++
	defer func() { w.depth-- }()
	if w.nodes++; w.depth > maxDepth+deepest || w.nodes > maxNodes {
		w.template.IsPartial = true
		return unknown
	}
	switch of.kind {
	case ofValues:
		value := of.value.key(key)
		value.readAt(reader)
		return value.asTerm()
	case ofChoice:
		return of.mapOptions(func(t *term) *term { return w.field(t, key, reader) })
	case ofList:
		return anyOf(of.args...)
	case ofMapping:
		var found []*term
		if key == Each {
			found = (&term{fields: of.fields}).parts()
		} else if of.fields[key] != nil {
			found = []*term{of.fields[key]}
		}
		switch {
		case of.rest == unknown && found != nil && key != Each:
		case of.rest != nil:
			found = append(found, w.field(of.rest, key, reader))
		case of.loops < w.loops: // a later part of the loop may set it
			found = append(found, unknown)
		case found == nil:
			return constant(nil)
		}
		return choice(asOptions(found), key == Each)
	case ofConstant:
		if of.constant == nil {
			return of
		}
	case ofCall:
		if of.function == "lookup" {
			return of
		}
	}
	return unknown
}
