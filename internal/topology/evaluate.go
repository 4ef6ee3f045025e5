package topology

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/gotemplate"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
)

// EventKind is what went wrong, or may have, while a patch was applied.
type EventKind int

// The kinds of Event. Those up to NotYAML fail the reconcile.
const (
	MissingPath    EventKind = iota // the operation needs a key, a parent or a list that is not there
	VariableUnset                   // valueFrom.variable names a value that is not there
	TemplateFails                   // the Go template returns an error
	NotYAML                         // the Go template's output does not parse
	PastLimit                       // the Go template was stopped
	PrintsNoValue                   // the Go template prints "<no value>"
	PrintsExponent                  // the Go template prints a whole number into a string as 2e+06
	NotBoolean                      // enabledIf prints a value from its data that is neither a boolean nor empty
	Overwrites                      // an add replaces a filled list or map
	Uncertain                       // the result depends on something unknown
)

// Fails reports whether the kind stops a real reconcile.
func (k EventKind) Fails() bool { return k <= NotYAML }

// Event is something notable about one operation on one object.
type Event struct {
	Kind   EventKind
	Object *Object
	Patch  *model.Patch
	// Operation is nil for an event of enabledIf or of the whole patch.
	Operation *model.Operation
	// Path is the first missing part of the target or of the variable.
	Path manifest.Path
	// Detail is an error's text, or what is unknown.
	Detail string
	Output string // of the Go template
	// Found is the value that a missing path ran into, or that was overwritten; Lost is the operation that had written it, if any.
	Found any
	Lost  *model.Operation
}

// NoValue is what a Go template prints for a missing key.
const NoValue = "<no value>"

// These bound the time for a class's file. No more of its templates are run once two have passed a limit,
// or once the slow runs, each within the limits, have added up.
const (
	maxStopped  = 2
	slowRun     = 100 * time.Millisecond
	maxSlowTime = 2 * time.Second
)

// outcome is a computed value. With an event of a kind that fails, there is none.
type outcome struct {
	value     any
	event     *Event
	uncertain bool
}

// Render runs a Go template on some data, and reads the output as YAML.
func (p *Programs) Render(source string, values map[string]any) (any, *Event) {
	result := p.render(source, &data{values: values}, true)
	return result.value, result.event
}

func (p *Programs) render(source string, d *data, madeUp bool) outcome {
	template := p.Compiled(source)
	if template == nil || p.stopped.Load() >= maxStopped && !template.Stopped() {
		return outcome{uncertain: true}
	}
	result := outcome{uncertain: template.Unrepeatable || !madeUp && d.decidedByUnknown(template)}
	stoppedBefore, start := template.Stopped(), time.Now()
	output, err := template.Execute(d.forTemplates(template.Mutates))
	if took := time.Since(start); took > slowRun && p.slowTime.Add(int64(took)) > int64(maxSlowTime) && err == nil {
		p.stopped.Store(maxStopped)
		return outcome{event: &Event{Kind: PastLimit, Detail: fmt.Sprint("the class's slow templates have together run for more than ", maxSlowTime)}, uncertain: true}
	}
	if errors.Is(err, gotemplate.ErrLimit) {
		if !stoppedBefore {
			p.stopped.Add(1)
		}
		return outcome{event: &Event{Kind: PastLimit, Detail: gotemplate.Reason(err)}, uncertain: true}
	}
	if err != nil {
		result.event = &Event{Kind: TemplateFails, Detail: err.Error()}
	} else if result.value, err = manifest.ParseValue(output); err != nil {
		result.event = &Event{Kind: NotYAML, Detail: strings.TrimPrefix(err.Error(), "yaml: "), Output: output}
	} else if strings.Contains(output, NoValue) {
		result.event = &Event{Kind: PrintsNoValue, Output: output}
	} else if strings.Contains(output, "e+") {
		result.event = exponentIn(result.value, template, d)
	}
	if result.uncertain {
		result.event = nil
	}
	return result
}

// exponentIn looks in strings alone, since YAML reads a bare 2e+06 as the number that it was.
func exponentIn(value any, template *gotemplate.Template, d *data) (event *Event) {
	for _, read := range template.Reads {
		for _, path := range manifest.Expand(d.values, read.Path) {
			found, _ := manifest.Get(d.values, path)
			number, _ := found.(int64)
			printed := fmt.Sprint(float64(number))
			manifest.Walk(value, nil, func(_ manifest.Path, part any) {
				if strings.Contains(printed, "e+") && strings.Contains(manifest.String(part, nil), printed) {
					event = &Event{Kind: PrintsExponent, Path: path, Output: printed}
				}
			})
		}
	}
	return event
}

// strayOutput returns what an enabledIf printed, if its author cannot have meant that to switch the patch off.
func strayOutput(source string, value any) string {
	printed := fmt.Sprint(value)
	if name := manifest.TypeName(value); name == "boolean" || name == "null" || slices.Contains([]string{"0", "[]", "map[]", NoValue}, printed) || strings.Contains(source, printed) {
		return ""
	}
	return printed
}

func (g *generation) valueOf(operation *model.Operation, d *data) outcome {
	switch {
	case placeholder.IsUnknown(operation.Op + operation.Variable):
		return outcome{uncertain: true}
	case operation.Op == "remove":
		return outcome{}
	case operation.Template != "":
		return g.Programs.render(operation.Template, d, g.cluster.MadeUp)
	case operation.Variable == "":
		return outcome{value: runtime.DeepCopyJSONValue(operation.Value)}
	}
	path := model.ParseVariablePath(operation.Variable)
	if value, found := manifest.Get(d.values, path); found {
		return outcome{value: runtime.DeepCopyJSONValue(value)}
	}
	if unknown := d.unknownAbove(path); unknown != "" {
		return outcome{value: unknown, uncertain: true}
	}
	return outcome{event: &Event{Kind: VariableUnset, Path: path[:len(manifest.Present(d.values, path))+1]}}
}
