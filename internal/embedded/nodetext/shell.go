package nodetext

import (
	"errors"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// parsers are used again, since making one costs more than parsing a node's few commands.
var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.Variant(syntax.LangBash)) }}

// Shell returns the first syntax error of a script, or nil. It allows all that Bash does, since /bin/sh is Bash on some systems.
func Shell(script string) (*Fault, ledger.Outcome) {
	script, isWhole := masked(script)
	if !isWhole {
		return nil, behindJinja("a script")
	}
	judged := ledger.Judged("a shell parser")
	parser := parsers.Get().(*syntax.Parser)
	_, err := parser.Parse(strings.NewReader(script), "")
	parsers.Put(parser)
	failure, isSyntax := errors.AsType[syntax.ParseError](err)
	if !isSyntax {
		return nil, judged
	}
	start := min(int(failure.Pos.Offset()), len(script))
	if isReadLate(script[:start]) && !failure.Incomplete {
		return nil, ledger.Skip(ledger.EmbeddedText, "a script has an expansion that a shell only reads when it runs it", tryOnNode)
	}
	return &Fault{Span: text.Span{Start: start, End: text.LineEnd(script, start)}, Message: failure.Text}, judged
}

// isReadLate reports whether the end of a script lies in an expansion that a shell only reads when it runs it, and by looser rules.
func isReadLate(script string) bool {
	line := script[text.LineStart(script, len(script)):]
	return strings.Count(line, "`")%2 == 1 || strings.LastIndex(line, "${") > strings.LastIndex(line, "}") ||
		strings.LastIndex(line, "((") > strings.LastIndex(line, "))")
}
