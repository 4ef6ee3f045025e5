package topology

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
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
	// Failure says where and why the Go template failed. It is set for TemplateFails alone.
	Failure *gotemplate.Failure
	// Found is the value that a missing path ran into, or that was overwritten.
	// Lost is the operation that had written it, if any.
	Found any
	Lost  *model.Operation
}

// NoValue is what a Go template prints for a missing key.
const NoValue = "<no value>"

// These limit the work of a class's Go templates, in the steps that package gotemplate counts.
const (
	// ordinarySteps is the part of each run that is not counted against the Cluster, so that no number of ordinary patches
	// and workers reaches maxClusterSteps.
	ordinarySteps   = 1000
	maxClusterSteps = 4 * gotemplate.MaxSteps
	// maxSampleSteps is low because a class may try every one of its templates on a sample.
	maxSampleSteps = gotemplate.MaxSteps / 25
)

// templateBudget is the work that the Go templates have done for one Cluster.
type templateBudget struct {
	spent    int
	reported bool // an event has said that no more templates are run
	// stopped holds the runs that passed a limit. Such a template is not run again for the Cluster's other objects.
	stopped map[*gotemplate.Template]gotemplate.Result
}

// outcome is a computed value. With an event of a kind that fails, there is none.
type outcome struct {
	value     any
	event     *Event
	uncertain bool
}

// Render runs a Go template on sample data, and reads the output as YAML.
func (p *Programs) Render(source string, values map[string]any) (any, *Event) {
	template, d := p.Compiled(source), &data{values: values}
	if template == nil {
		return nil, nil
	}
	if last := p.sample.Load(); last != nil && reflect.ValueOf(last.values).Pointer() == reflect.ValueOf(values).Pointer() {
		d.floats = last.floats
	} else {
		p.sample.Store(&data{values: values, floats: d.forTemplates(false)})
	}
	result := interpret(template, d, template.RunWithin(d.forTemplates(template.Mutates), maxSampleSteps), false)
	return result.value, result.event
}

// render runs a Go template for one object of the Cluster, within what is left of the Cluster's budget.
func (g *generation) render(source string, d *data) outcome {
	template, budget := g.Programs.Compiled(source), &g.budget
	if template == nil {
		return outcome{uncertain: true}
	}
	run, wasStopped := budget.stopped[template]
	if !wasStopped {
		if budget.spent >= maxClusterSteps {
			return budget.refuse()
		}
		run = template.Run(d.forTemplates(template.Mutates))
		budget.record(template, run)
	}
	return interpret(template, d, run, !g.cluster.MadeUp && d.decidedByUnknown(template))
}

func (b *templateBudget) record(template *gotemplate.Template, run gotemplate.Result) {
	b.spent += max(run.Steps-ordinarySteps, 0)
	if errors.Is(run.Err, gotemplate.ErrLimit) {
		if b.stopped == nil {
			b.stopped = map[*gotemplate.Template]gotemplate.Result{}
		}
		b.stopped[template] = run
	}
}

// refuse returns the outcome of a template that is not run. Only the first has an event, since all have the same cause.
func (b *templateBudget) refuse() outcome {
	if b.reported {
		return outcome{uncertain: true}
	}
	b.reported = true
	detail := fmt.Sprintf("the templates before it take more than %d steps for one Cluster, so no more are run", maxClusterSteps)
	return outcome{event: &Event{Kind: PastLimit, Detail: detail}, uncertain: true}
}

// interpret reads the output of a run as YAML, and finds what is notable about it.
func interpret(template *gotemplate.Template, d *data, run gotemplate.Result, decidedByUnknown bool) outcome {
	output, err := run.Output, run.Err
	if errors.Is(err, gotemplate.ErrLimit) {
		return outcome{event: &Event{Kind: PastLimit, Detail: gotemplate.Reason(err)}, uncertain: true}
	}
	result := outcome{uncertain: template.Unrepeatable || decidedByUnknown}
	if failure, failed := errors.AsType[*gotemplate.Failure](err); failed {
		result.event = &Event{Kind: TemplateFails, Detail: failure.Error(), Failure: failure}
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
	name := manifest.TypeName(value)
	meansOff := name == "boolean" || name == "null" || slices.Contains([]string{"0", "[]", "map[]", NoValue}, printed)
	if meansOff || strings.Contains(source, printed) {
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
		return g.render(operation.Template, d)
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
