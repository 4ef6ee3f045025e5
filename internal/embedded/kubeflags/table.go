// Package kubeflags knows the flags and feature gates of Kubernetes' components in each minor, and judges an argument by them.
// internal/dev/cmd/kubeflags generates its table from Kubernetes itself.
//
// It knows nothing of Cluster API or of YAML, and says nothing about a minor that the table does not cover.
package kubeflags

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Component is a program of Kubernetes, by the name of its binary.
type Component string

// The components. Kubeadm has feature gates of its own, and no flags that a manifest can set.
const (
	APIServer         Component = "kube-apiserver"
	ControllerManager Component = "kube-controller-manager"
	Scheduler         Component = "kube-scheduler"
	Kubelet           Component = "kubelet"
	Kubeadm           Component = "kubeadm"
)

// Components are those that take flags. They share one set of feature gates.
var Components = []Component{APIServer, ControllerManager, Scheduler, Kubelet}

// GatesFlag is the flag that sets a component's feature gates.
const GatesFlag = "feature-gates"

// Flag is what is known about one flag of one component.
type Flag struct {
	Name string
	// Type is "bool", "int", "float", "duration" or "list", or "text" for any other, in the newest minor that has the flag.
	Type   string
	Minors Minors
	// Deprecated leaves out the minors in which the flag is only meant to give way to the configuration file, which are InFile.
	Deprecated, InFile Minors
	// Values is nil unless the component lists all that the flag takes.
	Values map[string]Minors
}

// Gate is a feature gate through its life.
type Gate struct {
	Name   string
	Minors Minors
	Stages []Stage
}

// Stage is how a gate behaves in some minors.
type Stage struct {
	Minors Minors
	// Name is alpha, beta, ga or deprecated.
	Name            string
	Default, Locked bool
}

// String describes the stage: "beta, on by default".
func (s Stage) String() string {
	name, setting := s.Name, "off"
	if name == "ga" {
		name = "stable"
	}
	if s.Default {
		setting = "on"
	}
	if s.Locked {
		return name + ", locked " + setting
	}
	return name + ", " + setting + " by default"
}

// At returns the gate's stage in a minor, which is the zero value if the minor lacks the gate.
func (g *Gate) At(minor int) Stage {
	if at := slices.IndexFunc(g.Stages, func(s Stage) bool { return s.Minors.Has(minor) }); at >= 0 {
		return g.Stages[at]
	}
	return Stage{}
}

// The words that begin the table's rows. A row goes on with an owner, a name, a detail and the minors in which it holds.
const (
	CoveredRow    = "covered"
	FlagRow       = "flag"
	DeprecatedRow = "deprecated"
	InFileRow     = "in-file"
	ValueRow      = "value"
	GateRow       = "gate"
	CloudRow      = "cloud"
)

// SharedGates is the owner of the gates that all Components have.
const SharedGates Component = "components"

//go:embed table.txt
var rows string

type table struct {
	covered Minors
	flags   map[Component]map[string]*Flag
	gates   map[Component]map[string]*Gate
	// clouds are the cloud providers that were built into Kubernetes.
	clouds map[string]Minors
}

var known = sync.OnceValue(readTable)

func readTable() *table {
	t := &table{
		flags: map[Component]map[string]*Flag{}, gates: map[Component]map[string]*Gate{SharedGates: {}, Kubeadm: {}},
		clouds: map[string]Minors{},
	}
	for _, component := range Components {
		t.flags[component] = map[string]*Flag{}
	}
	for line := range strings.Lines(rows) {
		if fields := strings.Fields(line); line[0] != '#' {
			minors, err := parseMinors(fields[4])
			if err != nil {
				panic(err) // the table is generated
			}
			t.add(fields[0], Component(fields[1]), fields[2], fields[3], minors)
		}
	}
	// The table is made on Linux, where the kubelet is built without these.
	for _, name := range []string{"windows-priorityclass", "windows-service"} {
		t.flags[Kubelet][name] = &Flag{Name: name, Type: "text", Minors: t.covered}
	}
	return t
}

func (t *table) add(row string, owner Component, name, detail string, minors Minors) {
	switch row {
	case CoveredRow:
		t.covered = minors
	case CloudRow:
		t.clouds[name] = minors
	case GateRow:
		if t.gates[owner][name] == nil {
			t.gates[owner][name] = &Gate{Name: name}
		}
		gate, words := t.gates[owner][name], strings.Split(detail, ",")
		gate.Minors |= minors
		gate.Stages = append(gate.Stages, Stage{minors, words[0], slices.Contains(words, "on"), slices.Contains(words, "locked")})
		slices.SortFunc(gate.Stages, func(a, b Stage) int { return a.Minors.First() - b.Minors.First() })
	default:
		if t.flags[owner][name] == nil {
			t.flags[owner][name] = &Flag{Name: name}
		}
		t.flags[owner][name].add(row, detail, minors)
	}
}

func (f *Flag) add(row, detail string, minors Minors) {
	switch row {
	case FlagRow:
		if minors.Last() > f.Minors.Last() {
			f.Type = detail
		}
		f.Minors |= minors
	case DeprecatedRow:
		f.Deprecated = minors
	case InFileRow:
		f.InFile = minors
	case ValueRow:
		if f.Values == nil {
			f.Values = map[string]Minors{}
		}
		f.Values[detail] = minors
	}
}

// Covered returns the minors that the table describes in full. It has older ones only to tell a removed name from a mistaken one.
func Covered() Minors { return known().covered }

// FindFlag returns a flag that a component has in some minor, or nil. Like the components, it takes _ for -.
func FindFlag(component Component, name string) *Flag {
	return known().flags[component][strings.ReplaceAll(name, "_", "-")]
}

// FindGate returns a gate that a component has in some minor, or nil.
func FindGate(component Component, name string) *Gate { return gatesOf(component)[name] }

func gatesOf(component Component) map[string]*Gate {
	if component != Kubeadm {
		component = SharedGates
	}
	return known().gates[component]
}

// FlagNames returns a component's flags in a minor, in order.
func FlagNames(component Component, minor int) []string {
	return namesIn(known().flags[component], func(f *Flag) bool { return f.Minors.Has(minor) })
}

// GateNames returns a component's gates in a minor, in order.
func GateNames(component Component, minor int) []string {
	return namesIn(gatesOf(component), func(g *Gate) bool { return g.Minors.Has(minor) })
}

// Choices returns what the flag takes in a minor, or nil if that cannot be listed.
func (f *Flag) Choices(minor int) []string {
	switch {
	case f.Type == "bool":
		return []string{"true", "false"}
	case f.Name == cloudFlag:
		return []string{externalCloud}
	}
	return namesIn(f.Values, func(m Minors) bool { return m.Has(minor) })
}

// IsDeprecatedIn reports whether the flag is on its way out in a minor. Some flags were deprecated and then kept.
func (f *Flag) IsDeprecatedIn(minor int) bool {
	return f.Deprecated.Has(minor) && f.Deprecated.Has(f.Minors.Last())
}

func namesIn[V any](all map[string]V, wanted func(V) bool) []string {
	if names := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return !wanted(all[name]) }); len(names) > 0 {
		return names
	}
	return nil
}
