package gotemplate

import (
	"slices"
	"text/template/parse"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// maxOutputs bounds the combinations of branches that Outputs follows.
const maxOutputs = 256

var predicates = set("eq", "ne", "lt", "le", "gt", "ge", "not", "empty", "hasKey", "has", "semverCompare", "contains", "hasPrefix",
	"hasSuffix", "regexMatch")

// IsPredicate reports whether a function returns a boolean.
func IsPredicate(function string) bool { return predicates[function] }

// Outputs returns every text that the template can print, or nil if they cannot be listed.
// printed gives the texts that the value at a path can print as, or nil likewise.
func (t *Template) Outputs(printed func(manifest.Path) []string) []string {
	return t.outputs(t.root, printed)
}

func (t *Template) outputs(list *parse.ListNode, printed func(manifest.Path) []string) []string {
	all := []string{""}
	if list == nil {
		return all
	}
	for _, node := range list.Nodes {
		next := t.nodeOutputs(node, printed)
		if next == nil || len(all)*len(next) > maxOutputs {
			return nil
		}
		var joined []string
		for _, head := range all {
			for _, tail := range next {
				joined = append(joined, head+tail)
			}
		}
		all = joined
	}
	return all
}

func (t *Template) nodeOutputs(node parse.Node, printed func(manifest.Path) []string) []string {
	var branch *parse.BranchNode
	switch node := node.(type) {
	case *parse.TextNode:
		return []string{string(node.Text)}
	case *parse.ActionNode:
		return t.actionOutputs(node.Pipe, printed)
	case *parse.IfNode:
		branch = &node.BranchNode
	case *parse.WithNode:
		branch = &node.BranchNode
	default:
		return nil
	}
	taken, skipped := t.outputs(branch.List, printed), t.outputs(branch.ElseList, printed)
	if taken == nil || skipped == nil {
		return nil
	}
	return slices.Concat(taken, skipped)
}

func (t *Template) actionOutputs(pipe *parse.PipeNode, printed func(manifest.Path) []string) []string {
	if len(pipe.Decl) > 0 {
		return []string{""}
	}
	switch last := pipe.Cmds[len(pipe.Cmds)-1].Args[0].(type) {
	case *parse.BoolNode:
		return []string{last.String()}
	case *parse.IdentifierNode:
		if last.Ident == "quote" || last.Ident == "squote" {
			return []string{`"true"`} // whatever is inside, it is a string
		} else if predicates[last.Ident] {
			return []string{"true", "false"}
		}
	case *parse.FieldNode:
		for _, read := range t.Reads {
			if read.Span.Touches(int(last.Pos)) {
				return printed(read.Path)
			}
		}
	}
	return nil
}
