package gotemplate

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"text/template/parse"
	"time"
)

// The limits on one run of a template, each far above real use.
const (
	// MaxSteps limits the work of a run. A step is about as much work as evaluating one operand.
	MaxSteps      = 250_000
	maxOutput     = 1 << 20
	maxIterations = 100_000
	maxCalls      = 500 // of {{ template }}
	// These are the last resort, for work that no step stands for. They are long enough that a busy machine does not reach them.
	maxDuration      = 10 * time.Second
	maxChartDuration = time.Minute
)

// These turn other work into steps.
const (
	stepsPerCall       = 4  // of a function
	bytesPerStep       = 16 // that a function takes or returns
	outputBytesPerStep = 8
	variablesPerStep   = 16 // that text/template searches through to find one
)

// ErrLimit marks a run that was stopped.
var ErrLimit = errors.New("past a limit")

func pastLimit(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrLimit, fmt.Sprintf(format, args...))
}

// Reason says which limit a run has passed.
func Reason(err error) string {
	_, reason, _ := strings.Cut(err.Error(), ErrLimit.Error()+": ")
	return reason
}

// A running template can be neither watched nor cancelled, but its writer sees each write, and a failed write ends the run.
// So every list of nodes in a template starts with a mark: a text node that writes no bytes. Beyond its length, the mark's
// slice holds the kind of the list and the steps that it takes.
const markSize = 5

// The kinds of mark.
const (
	startsBranch byte = iota
	startsIteration
	startsCall
)

// marker puts the marks into one template.
type marker struct {
	variables int // how many have been declared so far
	// guardsPrints passes what each action prints through printFunction.
	guardsPrints bool
}

// mark puts a mark at the start of a list of nodes, and of each list inside it.
func (m *marker) mark(list *parse.ListNode, kind byte) {
	if list == nil {
		return
	}
	steps := 1
	for _, node := range list.Nodes {
		steps += m.steps(node)
	}
	mark := binary.BigEndian.AppendUint32(append(make([]byte, 0, markSize), kind), uint32(steps))
	list.Nodes = append([]parse.Node{&parse.TextNode{NodeType: parse.NodeText, Text: mark[:0]}}, list.Nodes...)
}

// steps returns the work of evaluating a node once, without the lists inside it, which get their own marks.
func (m *marker) steps(node parse.Node) int {
	switch node := node.(type) {
	case *parse.ActionNode:
		steps := m.pipeSteps(node.Pipe)
		if m.guardsPrints && len(node.Pipe.Decl) == 0 {
			guard := &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier(printFunction)}}
			node.Pipe.Cmds = append(node.Pipe.Cmds, guard)
		}
		return steps
	case *parse.TemplateNode:
		return m.pipeSteps(node.Pipe)
	case *parse.PipeNode:
		return m.pipeSteps(node)
	case *parse.IfNode:
		return m.branchSteps(&node.BranchNode, startsBranch)
	case *parse.WithNode:
		return m.branchSteps(&node.BranchNode, startsBranch)
	case *parse.RangeNode:
		return m.branchSteps(&node.BranchNode, startsIteration)
	case *parse.ChainNode:
		return m.steps(node.Node) + len(node.Field)
	case *parse.FieldNode:
		return len(node.Ident)
	case *parse.VariableNode:
		return len(node.Ident) + m.variables/variablesPerStep
	}
	return 1
}

func (m *marker) branchSteps(node *parse.BranchNode, kind byte) int {
	steps := m.pipeSteps(node.Pipe)
	m.mark(node.List, kind)
	m.mark(node.ElseList, startsBranch)
	return steps
}

func (m *marker) pipeSteps(pipe *parse.PipeNode) int {
	if pipe == nil {
		return 1
	}
	steps := len(pipe.Decl)
	if pipe.IsAssign {
		steps += m.variables / variablesPerStep
	} else {
		m.variables += len(pipe.Decl)
	}
	for _, command := range pipe.Cmds {
		for _, arg := range command.Args {
			steps += m.steps(arg)
		}
	}
	return steps
}

// meter collects the output of one run, and counts its work.
type meter struct {
	output                   strings.Builder
	steps, iterations, calls int
	maxSteps                 int
	// kept is the memory of all that functions have returned.
	kept    int
	started time.Time
	longest time.Duration
}

func newMeter(maxSteps int, longest time.Duration) meter {
	return meter{maxSteps: maxSteps, started: time.Now(), longest: longest}
}

// spend counts some steps, and returns an error if the run must stop.
func (m *meter) spend(steps int) error {
	if m.steps += steps; m.steps > m.maxSteps {
		return pastLimit("it takes more than %d steps", m.maxSteps)
	}
	if time.Since(m.started) > m.longest {
		return pastLimit("it runs for more than %v", m.longest)
	}
	return nil
}

func (m *meter) Write(p []byte) (int, error) {
	if len(p) == 0 && cap(p) == markSize {
		return 0, m.enter(p[:markSize])
	}
	if m.output.Len()+len(p) > maxOutput {
		return 0, pastLimit("it prints more than %d MiB", maxOutput>>20)
	}
	if err := m.spend(len(p) / outputBytesPerStep); err != nil {
		return 0, err
	}
	return m.output.Write(p)
}

// enter counts the list of nodes that a mark starts.
func (m *meter) enter(mark []byte) error {
	switch mark[0] {
	case startsIteration:
		if m.iterations++; m.iterations > maxIterations {
			return pastLimit("it loops more than %d times", maxIterations)
		}
	case startsCall:
		if m.calls++; m.calls > maxCalls {
			return pastLimit("it calls named templates more than %d times", maxCalls)
		}
	}
	return m.spend(int(binary.BigEndian.Uint32(mark[1:])))
}
