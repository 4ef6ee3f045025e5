package patches

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// condition is a patch's enabledIf, as written.
type condition string

const always condition = ""

// holdsWhenever reports whether its text alone shows that c is true for each Cluster for which other is.
func (c condition) holdsWhenever(other condition) bool {
	return c == always || strings.TrimSpace(string(c)) == strings.TrimSpace(string(other))
}

// pipeline returns the expression that decides a condition, or nil if it has another form than `{{ X }}` and `{{ if X }}true{{ end }}`.
// It also reports whether the expression's value is printed, not tested.
func (c condition) pipeline() (pipe *parse.PipeNode, printed bool) {
	tree := parse.New("enabledIf")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(strings.TrimSpace(string(c)), "", "", map[string]*parse.Tree{}); err != nil || len(tree.Root.Nodes) != 1 {
		return nil, false
	}
	prints := func(list *parse.ListNode) string {
		if list == nil {
			return ""
		}
		return strings.TrimSpace(list.String())
	}
	switch node := tree.Root.Nodes[0].(type) {
	case *parse.ActionNode:
		pipe, printed = node.Pipe, true
	case *parse.IfNode:
		if otherwise := prints(node.ElseList); prints(node.List) == "true" && (otherwise == "" || otherwise == "false") {
			pipe = node.Pipe
		}
	}
	if pipe == nil || len(pipe.Decl) > 0 {
		return nil, false
	}
	return pipe, printed
}

// operand returns a condition as an argument for and, or and not, or "" if it cannot be one.
func (r *rewriter) operand(c condition) string {
	pipe, printed := c.pipeline()
	switch {
	case pipe == nil:
		return ""
	case printed && !r.isBoolean(pipe):
		return `(has (toString (` + pipe.String() + `) | lower) (list "true" "yes" "y" "on"))`
	case len(pipe.Cmds) == 1 && len(pipe.Cmds[0].Args) == 1:
		return pipe.String()
	}
	return "(" + pipe.String() + ")"
}

func (r *rewriter) isBoolean(pipe *parse.PipeNode) bool {
	switch last := pipe.Cmds[len(pipe.Cmds)-1].Args[0].(type) {
	case *parse.IdentifierNode:
		return gotemplate.IsPredicate(last.Ident)
	case *parse.FieldNode:
		if variable := r.Variable(last.Ident[0]); variable != nil {
			s := shape.At(variable.Schema, manifest.Path(last.Ident[1:]))
			return s != nil && s.Type == "boolean"
		}
	}
	return false
}

// either returns the condition that holds when any of some does, and whether one can be written.
func (r *rewriter) either(conditions []condition) (condition, bool) {
	for _, c := range conditions {
		if !slices.ContainsFunc(conditions, func(other condition) bool { return !c.holdsWhenever(other) }) {
			return c, true
		}
	}
	var operands []string
	for _, c := range conditions {
		if operand := r.operand(c); !slices.Contains(operands, operand) {
			operands = append(operands, operand)
		}
	}
	return when("or " + strings.Join(operands, " ")), !slices.Contains(operands, "")
}

// unless returns the condition that holds when c does and other does not, and whether one can be written.
func (r *rewriter) unless(c, other condition) (condition, bool) {
	narrowed, writable := r.both(c, "(not "+r.operand(other)+")")
	return narrowed, writable && r.operand(other) != ""
}

// both returns the condition that holds when c does and an operand is true, and whether one can be written.
func (r *rewriter) both(c condition, operand string) (condition, bool) {
	if c != always {
		return when("and " + r.operand(c) + " " + operand), r.operand(c) != ""
	}
	if inner, wrapped := strings.CutPrefix(operand, "("); wrapped {
		operand = strings.TrimSuffix(inner, ")")
	}
	return when(operand), true
}

func when(expression string) condition { return condition("{{ if " + expression + " }}true{{ end }}") }

// claim is one thing that a condition asserts: that a subject equals a literal or, without one, is true; or the opposite.
type claim struct {
	subject, literal string // a literal starts with "=", since it may be empty
	denied           bool
}

// requires reports whether the text of a condition shows that it holds only when an expression is not empty.
func (c condition) requires(expression string) bool {
	pipe, _ := c.pipeline()
	return pipe != nil && slices.ContainsFunc(claimsOf(pipe), func(found claim) bool {
		return found == claim{subject: expression} || found == claim{expression, "=", true}
	})
}

// excludes reports whether the texts of two conditions show that they never hold together.
func (c condition) excludes(other condition) bool {
	mine, _ := c.pipeline()
	theirs, _ := other.pipeline()
	if mine == nil || theirs == nil {
		return false
	}
	for _, a := range claimsOf(mine) {
		for _, b := range claimsOf(theirs) {
			opposite := a.literal == b.literal && a.denied != b.denied
			twoValues := a.literal != b.literal && a.literal != "" && b.literal != "" && !a.denied && !b.denied
			if a.subject == b.subject && (opposite || twoValues) {
				return true
			}
		}
	}
	return false
}

func claimsOf(node parse.Node) (claims []claim) {
	pipe, isPipe := node.(*parse.PipeNode)
	if !isPipe || len(pipe.Cmds) != 1 {
		return []claim{{subject: node.String()}}
	}
	args := pipe.Cmds[0].Args
	switch function := args[0].String(); {
	case len(args) == 1:
		return claimsOf(args[0])
	case function == "and":
		for _, arg := range args[1:] {
			claims = append(claims, claimsOf(arg)...)
		}
		return claims
	case len(args) == 2 && (function == "not" || function == "empty"):
		if inner := claimsOf(args[1]); len(inner) == 1 {
			return []claim{{inner[0].subject, inner[0].literal, !inner[0].denied}}
		}
	case len(args) == 3 && (function == "eq" || function == "ne"):
		for i, arg := range args[1:] {
			if literal, ok := arg.(*parse.StringNode); ok {
				return []claim{{args[2-i].String(), "=" + literal.Text, function == "ne"}}
			}
		}
	}
	return []claim{{subject: pipe.String()}}
}
