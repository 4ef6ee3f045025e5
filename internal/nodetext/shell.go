package nodetext

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/capi-ls/capi-ls/internal/text"
)

// Shell returns the first syntax error of a script, or nil. It allows all that Bash does, since /bin/sh is Bash on some systems.
func Shell(script string) *Fault {
	script, isWhole := masked(script)
	if !isWhole {
		return nil
	}
	_, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(script), "")
	failure, isSyntax := errors.AsType[syntax.ParseError](err)
	if !isSyntax {
		return nil
	}
	start := min(int(failure.Pos.Offset()), len(script))
	if isReadLate(script[:start]) && !failure.Incomplete {
		return nil
	}
	return &Fault{Span: text.Span{Start: start, End: text.LineEnd(script, start)}, Message: failure.Text}
}

// isReadLate reports whether the end of a script lies in an expansion that a shell only reads when it runs it, and by looser rules.
func isReadLate(script string) bool {
	line := script[text.LineStart(script, len(script)):]
	return strings.Count(line, "`")%2 == 1 || strings.LastIndex(line, "${") > strings.LastIndex(line, "}") ||
		strings.LastIndex(line, "((") > strings.LastIndex(line, "))")
}
