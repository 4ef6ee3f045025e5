package shell

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/jinja"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Commands become one script, in which an if may end in a later command. The path of a fault is the index of its command.
type Commands struct {
	Lines   []string
	Dialect Dialect
	// IsJinja marks commands that cloud-init renders first.
	IsJinja bool
}

// Read implements embedded.Text.
func (c Commands) Read() embedded.Reading {
	r := c.read(c.Lines)
	for i := range r.Faults {
		fault, at := &r.Faults[i], 0
		start := fault.Span.Start
		for ; at < len(c.Lines)-1 && start > len(c.Lines[at]); at++ {
			start -= len(c.Lines[at]) + len("\n")
		}
		// A quote that is never closed pairs up with the next one, so the parser may only stumble in a later command.
		for first, command := range c.Lines[:at] {
			if alone := c.read([]string{command}).Faults; alone != nil &&
				strings.IndexAny(command[min(alone[0].Span.Start, len(command)):], `"'`) == 0 {
				*fault, at, start = alone[0], first, alone[0].Span.Start
				break
			}
		}
		start = min(start, len(c.Lines[at]))
		fault.Path, fault.Span = manifest.Path{}.Index(at), &text.Span{Start: start, End: text.LineEnd(c.Lines[at], start)}
	}
	return r
}

func (c Commands) read(lines []string) embedded.Reading {
	read := func(script string) embedded.Reading {
		return Read(script, c.Dialect, "neither it nor any later command runs")
	}
	script := strings.Join(lines, "\n") + "\n"
	if c.IsJinja {
		return jinja.Through(script, "\n", read) // a command's newlines are escaped, so Jinja trims none
	}
	return read(script)
}
