// Package shell reads a node's commands and scripts as the shell that runs them does.
package shell

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Dialect is the shell that runs a script.
type Dialect int

// The dialects.
const (
	Bash Dialect = iota
	// Sh is /bin/sh on an image that is not known.
	Sh
	// Dash is /bin/sh on Debian and Ubuntu.
	Dash
)

// ShOf returns what /bin/sh is on a node, by the package manager that its commands use.
func ShOf(commands string) Dialect {
	words := strings.FieldsFunc(commands, func(r rune) bool { return strings.ContainsRune(" \t\n;&|(\"'/", r) })
	uses := func(programs ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(programs, word) })
	}
	switch {
	case uses("yum", "dnf", "tdnf", "microdnf", "zypper", "rpm", "transactional-update", "subscription-manager"):
		return Bash
	case uses("apt", "apt-get", "apt-mark", "dpkg"):
		return Dash
	}
	return Sh
}

// Read returns the first syntax error of a script. effect says what then happens.
func Read(script string, dialect Dialect, effect string) embedded.Reading {
	r := embedded.ReadBy("a shell parser")
	file, err := parse(script, syntax.LangBash)
	if failure, isSyntax := errors.AsType[syntax.ParseError](err); isSyntax {
		start := min(int(failure.Pos.Offset()), len(script))
		switch {
		case isReadLate(script[:start]) && !failure.Incomplete:
			r.Skip("a script has an expansion that a shell only reads when it runs it", embedded.TryOnNode)
		case hasUnknownLine(script):
			r.Skip("a script does not parse without the lines that a placeholder stands for", "give the placeholder a value with --var")
		default:
			r.Add(embedded.Shell, restOfLine(script, start), "the shell cannot parse this, so %s: %s", effect, failure.Text)
		}
	} else if err != nil {
		r.Skip("a script has syntax that the shell parser does not know", embedded.TryOnNode)
	} else if dialect != Bash {
		findBashism(&r, script, file, dialect, effect)
	}
	return r
}

func parse(script string, language syntax.LangVariant) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(language)).Parse(strings.NewReader(script), "")
}

func restOfLine(script string, start int) text.Span {
	return text.Span{Start: start, End: text.LineEnd(script, start)}
}

// findBashism reports the first syntax that stops dash. Where the shell is known to be dash, it also reports what only goes wrong there.
func findBashism(r *embedded.Reading, script string, file *syntax.File, dialect Dialect, effect string) {
	where := map[Dialect]string{Sh: "/bin/sh runs this, and on Debian and Ubuntu that is dash", Dash: "/bin/sh runs this, which here is dash"}
	report := func(at syntax.Pos, feature, result string) {
		if r.Faults == nil {
			r.Add(embedded.Shell, restOfLine(script, int(at.Offset())), "%s, which has no %s, so %s; use bash -c", where[dialect], feature,
				result)
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.ProcSubst:
			report(n.Pos(), "process substitution", effect)
		case *syntax.ArrayExpr:
			report(n.Pos(), "arrays", effect)
		case *syntax.CStyleLoop:
			report(n.Pos(), "for ((...))", effect)
		case *syntax.FuncDecl:
			if n.RsrvWord {
				report(n.Pos(), "keyword function", effect)
			}
		case *syntax.Redirect:
			if n.Op == syntax.WordHdoc {
				report(n.OpPos, "<<<", effect)
			} else if (n.Op == syntax.RdrAll || n.Op == syntax.AppAll) && dialect == Dash {
				report(n.OpPos, "&>", "the command runs in the background")
			}
		case *syntax.TestClause:
			if dialect == Dash {
				report(n.Pos(), "[[", "the test always fails")
			}
		case *syntax.CallExpr:
			if len(n.Args) > 0 && n.Args[0].Lit() == "source" && dialect == Dash {
				report(n.Args[0].Pos(), "source", "the file is not read")
			}
		}
		return true
	})
}

// isReadLate reports whether the end of a script lies in an expansion that a shell only reads when it runs it, and by looser rules.
func isReadLate(script string) bool {
	line := script[text.LineStart(script, len(script)):]
	return strings.Count(line, "`")%2 == 1 || strings.LastIndex(line, "${") > strings.LastIndex(line, "}") ||
		strings.LastIndex(line, "((") > strings.LastIndex(line, "))")
}

// hasUnknownLine reports whether a placeholder stands for a whole line, which may open or close anything.
func hasUnknownLine(script string) bool {
	return placeholder.IsUnknown(script) &&
		slices.ContainsFunc(strings.Split(script, "\n"), func(line string) bool { return placeholder.IsWhollyUnknown(strings.TrimSpace(line)) })
}
