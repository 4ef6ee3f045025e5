package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
)

// The ANSI styles.
const (
	bold = "1"
	dim  = "2"
)

var severityStyles = map[finding.Severity]string{finding.Error: "1;31", finding.Warning: "1;33", finding.Info: "1;36"}

func (o Options) paint(style, s string) string {
	if !o.Color {
		return s
	}
	return "\x1b[" + style + "m" + s + "\x1b[0m"
}

func writeText(w io.Writer, r finding.Report, o Options) error {
	var out strings.Builder
	showsNotes := o.Verbose || o.FailOn == finding.Info
	for _, f := range r.Findings {
		if f.Severity == finding.Info && !showsNotes {
			continue
		}
		o.writeFinding(&out, f)
	}
	if !showsNotes {
		for _, line := range noteLines(r.Findings) {
			out.WriteString("Note: " + line + "\n")
		}
	}
	_, err := io.WriteString(w, out.String()+closing(r, o))
	return err
}

func (o Options) writeFinding(out *strings.Builder, f finding.Finding) {
	at, style := locate(f.File, f.Span), severityStyles[f.Severity]
	fmt.Fprintf(out, "%s %s %s %s\n", o.paint(bold, at.String()+":"),
		o.paint(style, string(f.Severity)+":"), Printable(f.Message), o.paint(dim, "["+f.Rule+"]"))
	if f.Severity == finding.Info {
		return
	}
	number := strconv.Itoa(at.Start.Line)
	margin := strings.Repeat(" ", len(number)+2)
	if !f.Sensitive {
		line, marks := excerpt(f.File.Lines().Line(at.Start.Line), at)
		fmt.Fprintf(out, " %s %s\n%s%s %s\n", o.paint(dim, number+" |"),
			Printable(line), margin, o.paint(dim, "|"), o.paint(style, marks))
	}
	for _, related := range f.Related {
		fmt.Fprintf(out, "%s%s %s: %s\n", margin, o.paint(dim, "= see"),
			locate(related.File, related.Span), Printable(related.Message))
	}
	for _, fix := range f.Fixes {
		kind := "= fix (unsafe):"
		if fix.Safe {
			kind = "= fix:"
		}
		fmt.Fprintf(out, "%s%s %s\n", margin, o.paint(dim, kind), Printable(fix.Title))
	}
	out.WriteString("\n")
}

func (l location) String() string {
	name := Printable(l.File)
	if strings.HasPrefix(strings.TrimSpace(name), "::") { // a CI runner would take the line for a command
		name = "./" + name
	}
	return fmt.Sprintf("%s:%d:%d", name, l.Start.Line, l.Start.Column)
}

// excerpt returns a line, cut to the part around the finding if it is long, and the marks that go under it.
func excerpt(source string, at location) (line, marks string) {
	const before, width = 60, 160
	runes := []rune(source)
	start, end := min(at.Start.Column-1, len(runes)), len(runes)
	if at.End.Line == at.Start.Line {
		end = min(at.End.Column-1, end)
	}
	from := 0
	if len(runes) > width {
		from = max(0, start-before)
	}
	to := min(len(runes), from+width)
	blank := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, string(runes[from:start]))
	return string(runes[from:to]), blank + strings.Repeat("^", max(1, min(end, to)-start))
}
