package analysis

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Inputs is what the patches of a class read from its variables and from the builtins.
type Inputs struct {
	Expressions []*Expression
	// Complete is false if some reads cannot be listed: a template does not parse, or takes all of its data at once.
	Complete bool
	// ByName holds the expressions that read each variable, whether or not the class declares it.
	ByName map[string][]*Expression
}

// Expression is a string of a class that reads its data: an enabledIf, a template, or a valueFrom.variable.
type Expression struct {
	Patch *model.Patch
	// Path is where the string is. Scope is its operation, or for an enabledIf the same as Path.
	Path, Scope manifest.Path
	// Slots are the templates that it is evaluated for.
	Slots    []*model.Slot
	Reads    []gotemplate.Read
	Template *gotemplate.Template // nil for a valueFrom.variable
}

// IsCondition reports whether the expression is an enabledIf.
func (e *Expression) IsCondition() bool { return e.Path.Last() == "enabledIf" }

func (c *Prepared) findInputs() *Inputs {
	inputs := &Inputs{Complete: true, ByName: map[string][]*Expression{}}
	addTemplate := func(e *Expression, source string) {
		if e.Template = c.Programs.Compiled(source); e.Template == nil {
			inputs.Complete = false
		} else {
			inputs.add(e, e.Template.Reads)
		}
	}
	for _, patch := range c.Patches {
		var slots []*model.Slot
		for _, definition := range patch.Definitions {
			slots = append(slots, definition.Slots...)
			for _, operation := range definition.Operations {
				e := &Expression{Patch: patch, Path: operation.ValuePath(), Scope: operation.Path, Slots: definition.Slots}
				if operation.Template != "" {
					addTemplate(e, operation.Template)
				} else if operation.Variable != "" {
					inputs.add(e, []gotemplate.Read{variableRead(operation.Variable)})
				}
			}
		}
		if path := patch.Path.Child("enabledIf"); patch.EnabledIf != "" {
			addTemplate(&Expression{Patch: patch, Path: path, Scope: path, Slots: slots}, patch.EnabledIf)
		}
	}
	return inputs
}

func (in *Inputs) add(e *Expression, reads []gotemplate.Read) {
	e.Reads = reads
	in.Expressions = append(in.Expressions, e)
	for _, read := range reads {
		if len(read.Path) == 0 || read.Path[0] == shape.Element {
			in.Complete = false
		} else if known := in.ByName[read.Path[0]]; !slices.Contains(known[max(len(known)-1, 0):], e) {
			in.ByName[read.Path[0]] = append(known, e)
		}
	}
}

// variableRead describes a valueFrom.variable as if it were a read in a template.
func variableRead(written string) gotemplate.Read {
	read := gotemplate.Read{Path: model.ParseVariablePath(written), Span: text.Span{End: len(written)}}
	at := 0
	for _, name := range read.Path {
		at += max(strings.Index(written[at:], name), 0)
		read.Names = append(read.Names, text.Span{Start: at, End: at + len(name)})
		at += len(name)
	}
	return read
}
