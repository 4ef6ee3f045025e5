package ide

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/skew"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/embedded/kubeflags"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// argumentSite is a site in the arguments of a Kubernetes component, or among kubeadm's own feature gates.
type argumentSite struct {
	kubeflags.Program
	// flag is the argument's name, or for kubeadm the gate's.
	flag string
	// name and value are the parts of the site's text. Each is nil if it is written elsewhere.
	name, value *text.Span
}

// argument returns the argument that the site is in, also in the value of a patch, or nil.
func (s *site) argument() *argumentSite {
	kind, path := s.object.Kind, s.path
	for _, definition := range s.definitions() {
		for _, operation := range definition.Operations {
			if top := operation.Path.Child("value"); s.path.Under(top) {
				kind, path = definition.Kind, operation.Target.Child(s.path[len(top):]...)
			}
		}
	}
	component, below := model.ComponentAt(kind, path)
	if len(below) == 0 {
		return nil
	}
	a, whole := &argumentSite{}, &text.Span{End: len(s.node.Text)}
	_, layout := model.NodeSpec(kind)
	switch isItem := below[0] == "-" || manifest.IsIndex(below[0]); {
	case len(below) == 1 && !isItem && s.isKey:
		if list := s.schemaAt(s.path.Parent()); list != nil && list.Type == "array" {
			return nil
		}
		a.flag, a.name = s.node.Text, whole
	case s.isKey || component == kubeflags.Kubeadm:
		return nil
	case len(below) == 1 && !isItem:
		a.flag, a.value = below[0], whole
	case len(below) == 1 && !layout.IsKubeadm:
		joined := model.SplitArgument(s.node.Text)
		a.flag, a.name = joined.Name, &text.Span{Start: joined.NameStart, End: joined.NameStart + len(joined.Name)}
		if joined.ValueStart > a.name.End {
			a.value = &text.Span{Start: joined.ValueStart, End: whole.End}
		}
	case len(below) == 2 && below[1] == "name":
		a.flag, a.name = s.node.Text, whole
	case len(below) == 2 && below[1] == "value":
		a.flag, a.value = s.sibling("name"), whole
	default:
		return nil
	}
	return s.ofComponent(a, component)
}

// ofComponent completes an argument with its program. It is nil for a minor whose flags are not known.
func (s *site) ofComponent(a *argumentSite, component kubeflags.Component) *argumentSite {
	object := s.object
	if s.built != nil {
		object = s.built
	}
	minor := newestMinor(s.units, object)
	if minor == 0 {
		minor = kubeflags.Covered().Last()
	}
	if a.Program = (kubeflags.Program{Component: component, Minor: minor}); !kubeflags.Covered().Has(minor) {
		return nil
	}
	return a
}

// newestMinor returns the Kubernetes minor that an object has, or else the newest among those that use it, or 0.
func newestMinor(units *build.Units, object *build.Object) (newest int) {
	if own, isKnown := skew.Minor(manifest.String(object.Value, model.VersionPath(object))); isKnown {
		return own
	}
	isClass := object.Is("ClusterClass")
	if !isClass && !strings.HasSuffix(object.Kind, "Template") && !strings.HasSuffix(object.Kind, "Config") {
		return 0
	}
	isToIt := func(ref model.Ref) bool {
		return ref.Kind == object.Kind && ref.Name == object.Name && build.SameNamespace(ref.Namespace, object.Namespace)
	}
	for _, user := range units.Objects() {
		if user.Is("Cluster") == isClass && slices.ContainsFunc(model.Refs(user.Object), isToIt) {
			newest = max(newest, newestMinor(units, user))
		}
	}
	return newest
}

// argumentInPointer returns the argument that a patch's path ends in, or nil.
func (s *site) argumentInPointer(target manifest.Path) *argumentSite {
	for _, definition := range s.definitions() {
		if component, below := model.ComponentAt(definition.Kind, target); len(below) == 1 {
			return s.ofComponent(&argumentSite{flag: below[0]}, component)
		}
	}
	return nil
}

// argumentWords offers the flags, the gates or the values that fit at the cursor.
func (c *completer) argumentWords(a *argumentSite) []Completion {
	span := c.word(yamlPunctuation + "=")
	if a.value != nil && len(c.typed()) >= a.value.Start {
		return c.argumentValues(a, span)
	}
	span.Start = min(span.Start+a.name.Start, c.offset) // the dashes stay
	completions := slices.DeleteFunc(a.names(span), func(completion Completion) bool {
		return c.isKey && manifest.Has(c.object.Value, c.path.Parent().Child(completion.Label))
	})
	for i := range completions {
		if c.isKey && c.node.Style == manifest.Plain && !followedByColon.MatchString(c.source[span.End:]) {
			completions[i].Edit.Text, completions[i].Continues = completions[i].Label+": ", true
		}
	}
	return completions
}

func (a *argumentSite) names(span text.Span) (completions []Completion) {
	if a.Component == kubeflags.Kubeadm {
		return a.gates(span)
	}
	for _, name := range kubeflags.FlagNames(a.Component, a.Minor) {
		flag := kubeflags.FindFlag(a.Component, name)
		completion := offer(Field, span, name, flag.Type)
		if completion.Documentation = a.describeFlag(name); flag.IsDeprecatedIn(a.Minor) {
			completion.Detail += ", deprecated"
		}
		completions = append(completions, completion)
	}
	return completions
}

// gates leaves out those that are locked, since setting one can only do harm.
func (a *argumentSite) gates(span text.Span) (completions []Completion) {
	for _, name := range kubeflags.GateNames(a.Component, a.Minor) {
		if stage := kubeflags.FindGate(a.Component, name).At(a.Minor); !stage.Locked {
			completion := offer(Value, span, name, stage.String())
			completion.Documentation = a.describeGate(name)
			completions = append(completions, completion)
		}
	}
	return completions
}

func (c *completer) argumentValues(a *argumentSite, span text.Span) (completions []Completion) {
	flag := kubeflags.FindFlag(a.Component, a.flag)
	if flag == nil {
		return nil
	}
	values := flag.Choices(a.Minor)
	if typed := c.typed()[a.value.Start:]; flag.Name == kubeflags.GatesFlag {
		if !strings.Contains(typed[strings.LastIndex(typed, ",")+1:], "=") {
			return c.gateSettings(a, span)
		}
		values = []string{"true", "false"}
	}
	for _, value := range values {
		if a.name == nil && flag.Type == "bool" {
			completions = append(completions, c.value(Value, value, "")) // it needs quotes to stay a string
		} else {
			completions = append(completions, offer(Value, span, value, ""))
		}
	}
	return completions
}

// gateSettings offers each gate with the setting that is not its default.
func (c *completer) gateSettings(a *argumentSite, span text.Span) []Completion {
	completions := a.gates(span)
	for i, completion := range completions {
		if !strings.HasPrefix(c.source[span.End:], "=") {
			completions[i].Edit.Text += "=" + strconv.FormatBool(!kubeflags.FindGate(a.Component, completion.Label).At(a.Minor).Default)
		}
	}
	return completions
}

// hoverArgument describes the flag or the gate at an offset.
func (s *site) hoverArgument(offset int) (Markdown, text.Span) {
	a := s.argument()
	if a == nil {
		return "", text.Span{}
	}
	if a.value != nil && a.flag == kubeflags.GatesFlag {
		value := a.value.In(s.node.Text)
		for _, item := range kubeflags.Items(value) {
			name := kubeflags.GateName(value, item)
			if span := s.node.SpanOf(a.value.Start+name.Start, a.value.Start+name.End); span.Touches(offset) {
				return a.describeGate(name.In(value)), span
			}
		}
	}
	return a.describe(), s.node.Span
}

func (a *argumentSite) describe() Markdown {
	if a.Component == kubeflags.Kubeadm {
		return a.describeGate(a.flag)
	}
	return a.describeFlag(a.flag)
}

// The table holds facts alone, so each description ends with the page on which Kubernetes says what the thing is for.
const (
	referencePages   = "https://kubernetes.io/docs/reference/command-line-tools-reference/"
	kubeadmGatesPage = "https://kubernetes.io/docs/reference/setup-tools/kubeadm/kubeadm-init/#feature-gates"
	// mostChoicesShown keeps the admission plugins and the cipher suites from filling the screen.
	mostChoicesShown = 8
)

func (a *argumentSite) describeFlag(name string) Markdown {
	flag := kubeflags.FindFlag(a.Component, name)
	if flag == nil {
		return ""
	}
	facts := []Markdown{"- In Kubernetes " + prose(flag.Minors.Range())}
	add := func(format string, args ...any) { facts = append(facts, "- "+prose(fmt.Sprintf(format, args...))) }
	switch {
	case !flag.Minors.Has(a.Minor):
		add("Not in 1.%d, where %s does not start with it", a.Minor, a.Component)
	case flag.IsDeprecatedIn(a.Minor):
		add("Deprecated in 1.%d", a.Minor)
	case flag.InFile.Has(a.Minor):
		add("Kubernetes prefers its counterpart in the configuration file")
	}
	if choices := flag.Choices(a.Minor); choices != nil && flag.Type != "bool" {
		add("Takes %s", text.List(choices, mostChoicesShown))
	}
	heading := code(flag.Name) + ": " + prose(fmt.Sprintf("%s, a flag of %s", flag.Type, a.Component))
	return paragraphs(heading, join("\n", facts...), Markdown(referencePages+a.Component+"/"))
}

func (a *argumentSite) describeGate(name string) Markdown {
	gate := kubeflags.FindGate(a.Component, name)
	if gate == nil {
		return ""
	}
	state, page := fmt.Sprintf("not a feature gate in 1.%d", a.Minor), Markdown(referencePages+"feature-gates/")
	if gate.Minors.Has(a.Minor) {
		state = fmt.Sprintf("a feature gate; in 1.%d %s", a.Minor, gate.At(a.Minor))
	}
	if a.Component == kubeflags.Kubeadm {
		page = kubeadmGatesPage
	}
	var stages []Markdown
	for _, stage := range gate.Stages {
		stages = append(stages, prose(fmt.Sprintf("- %s: %s", stage.Minors.Range(), stage)))
	}
	return paragraphs(code(name)+": "+prose(state), join("\n", stages...), page)
}
