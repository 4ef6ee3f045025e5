package kubeflags

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Topic is the sort of a Fault.
type Topic int

// The topics. With any but Deprecated, the component does not start.
const (
	BadFlag Topic = iota
	BadValue
	BadGate
	Deprecated
)

// Fault is one thing that a component has against an argument.
type Fault struct {
	Topic Topic
	// Word is the flag, the gate or the value at fault. InValue is its place in the argument's value, or nil for the flag's name.
	Word    string
	InValue *text.Span
	Message string
	// Instead may have been meant in place of Word.
	Instead string
	// IsObsolete marks a Word that has nothing to take its place.
	IsObsolete bool
}

// Program is one component in one minor.
type Program struct {
	Component
	Minor int
	// IsOpaque, which may be nil, reports whether a text will be another by the time that the component reads it.
	IsOpaque func(string) bool
}

// Argument is a flag's name, without dashes, and its value.
type Argument struct{ Name, Value string }

func (p Program) cannotSee(s string) bool { return p.IsOpaque != nil && p.IsOpaque(s) }

// Judge returns the faults of one argument. all are the component's arguments, whose gates may allow a value.
func (p Program) Judge(argument Argument, all []Argument) []Fault {
	if !Covered().Has(p.Minor) || p.cannotSee(argument.Name) {
		return nil
	}
	flag := FindFlag(p.Component, argument.Name)
	if flag == nil || !flag.Minors.Has(p.Minor) {
		return []Fault{p.missingFlag(argument.Name, flag)}
	}
	faults := p.judgeValue(flag, argument.Value, all)
	if flag.IsDeprecatedIn(p.Minor) {
		message := fmt.Sprintf("%s's flag %s is deprecated%s", p.Component, flag.Name, laterRemoval(flag.Minors))
		faults = append(faults, Fault{Topic: Deprecated, Word: argument.Name, Message: message})
	}
	return faults
}

func laterRemoval(minors Minors) string {
	if gone := minors.Last() + 1; Covered().Has(gone) {
		return fmt.Sprintf(", and is removed in Kubernetes 1.%d", gone)
	}
	return ""
}

// absence says why something that exists in some minors does not in the program's.
func (p Program) absence(minors Minors) (clause string, isRemoved bool) {
	earlier := minors.before(p.Minor)
	switch {
	case earlier == 0:
		return fmt.Sprintf("only comes with Kubernetes 1.%d", minors.First()), false
	case earlier.Last()+1 < Covered().First():
		return fmt.Sprintf("was removed before Kubernetes 1.%d", Covered().First()), true
	}
	return fmt.Sprintf("was removed in Kubernetes 1.%d", earlier.Last()+1), true
}

func (f *Fault) suggest(candidates []string) {
	if f.Instead = text.Nearest(f.Word, candidates); f.Instead != "" {
		f.Message += fmt.Sprintf("; did you mean %q?", f.Instead)
	}
}

func (p Program) missingFlag(name string, flag *Flag) Fault {
	fault := Fault{Topic: BadFlag, Word: name}
	if flag != nil {
		var clause string
		clause, fault.IsObsolete = p.absence(flag.Minors)
		fault.Message = fmt.Sprintf("%s's flag %s %s, so it does not start", p.Component, name, clause)
		return fault
	}
	fault.Message = fmt.Sprintf("%s has no flag %q, so it does not start", p.Component, name)
	var owners []string
	for _, other := range Components {
		if theirs := FindFlag(other, name); theirs != nil && theirs.Minors.Has(p.Minor) {
			owners = append(owners, string(other))
		}
	}
	if owners != nil {
		fault.Message += "; that is a flag of " + strings.Join(owners, " and ")
	} else {
		fault.suggest(FlagNames(p.Component, p.Minor))
	}
	return fault
}

// Items returns the spans of the parts of a value between its commas, without the spaces around them.
func Items(value string) (spans []text.Span) {
	start := 0
	for item := range strings.SplitSeq(value, ",") {
		if trimmed := strings.TrimSpace(item); trimmed != "" {
			from := start + strings.Index(item, trimmed)
			spans = append(spans, text.Span{Start: from, End: from + len(trimmed)})
		}
		start += len(item) + len(",")
	}
	return spans
}

func (p Program) judgeValue(flag *Flag, value string, all []Argument) (faults []Fault) {
	whole := text.Span{End: len(value)}
	switch {
	case flag.Name == GatesFlag:
		return p.judgeGates(value)
	case flag.Type == "list":
		for _, item := range Items(value) {
			faults = append(faults, p.judgeChoice(flag, value, item)...)
		}
		return faults
	case p.cannotSee(value):
		return nil
	case flag.Name == cloudFlag:
		return p.judgeCloud(value, all)
	}
	if wanted := misfit(flag.Type, value); wanted != "" {
		message := fmt.Sprintf("%s's flag %s takes %s, so it does not start with %q", p.Component, flag.Name, wanted, value)
		return []Fault{{Topic: BadValue, Word: value, InValue: &whole, Message: message}}
	}
	return p.judgeChoice(flag, value, whole)
}

// misfit names what a type takes, if the components' flag library would not read a value as one.
func misfit(flagType, value string) (wanted string) {
	var err error
	switch flagType {
	case "bool":
		wanted = "true or false"
		_, err = strconv.ParseBool(value)
	case "int":
		wanted = "a whole number"
		_, err = strconv.ParseInt(value, 0, 64)
	case "float":
		wanted = "a number"
		_, err = strconv.ParseFloat(value, 64)
	case "duration":
		wanted = "a duration with its unit, such as 90s or 24h"
		_, err = time.ParseDuration(value)
	}
	if err == nil {
		return ""
	}
	return wanted
}

const mostValuesNamed = 6

func (p Program) judgeChoice(flag *Flag, value string, item text.Span) []Fault {
	word := item.In(value)
	if flag.Values == nil || word == "" || flag.Values[word].Has(p.Minor) || p.cannotSee(word) {
		return nil
	}
	allowed := flag.Choices(p.Minor)
	if allowed == nil {
		return nil
	}
	fault := Fault{Topic: BadValue, Word: word, InValue: &item}
	if minors := flag.Values[word]; minors != 0 {
		var clause string
		clause, fault.IsObsolete = p.absence(minors)
		fault.Message = fmt.Sprintf("the value %s of %s %s, so %s does not start", word, flag.Name, clause, p.Component)
		return []Fault{fault}
	}
	fault.Message = fmt.Sprintf("%s's flag %s has no value %q, so it does not start", p.Component, flag.Name, word)
	if fault.suggest(allowed); fault.Instead == "" && len(allowed) <= mostValuesNamed {
		fault.Message += "; it takes " + strings.Join(allowed, ", ")
	}
	return []Fault{fault}
}

const (
	cloudFlag     = "cloud-provider"
	externalCloud = "external"
	// cloudsGate switches off the cloud providers that are still built in.
	cloudsGate = "DisableCloudProviders"
)

func (p Program) judgeCloud(value string, all []Argument) []Fault {
	builtIn, gate := known().clouds[value], FindGate(p.Component, cloudsGate)
	stage := gate.At(p.Minor)
	areOff := stage.Default || !gate.Minors.Has(p.Minor)
	for _, other := range all {
		if other.Name == GatesFlag && !stage.Locked && gate.Minors.Has(p.Minor) &&
			(strings.Contains(other.Value, cloudsGate) || p.cannotSee(other.Value)) {
			areOff = false
		}
	}
	// The API server never starts a provider, and only looks at the name once they are off.
	if value == "" || value == externalCloud || !areOff && (builtIn.Has(p.Minor) || p.Component == APIServer) {
		return nil
	}
	reason := "is not part of Kubernetes"
	if builtIn.Has(p.Minor) {
		reason = "is switched off by the feature gate " + cloudsGate
	} else if builtIn != 0 {
		reason, _ = p.absence(builtIn)
	}
	return []Fault{{
		Topic: BadValue, Word: value, InValue: &text.Span{End: len(value)}, Instead: externalCloud,
		Message: fmt.Sprintf("the cloud provider %q %s, so %s does not start; write external, and run the cloud's controller manager",
			value, reason, p.Component),
	}}
}

// GateName returns the span of the gate's name in an item of a list of gates, without the "kube:" that may stand before it.
func GateName(value string, item text.Span) text.Span {
	name, _, _ := strings.Cut(item.In(value), "=")
	return text.Span{Start: item.Start + strings.Index(name, ":") + 1, End: item.Start + len(strings.TrimSpace(name))}
}

func (p Program) judgeGates(value string) (faults []Fault) {
	for _, item := range Items(value) {
		name := GateName(value, item)
		_, setting, _ := strings.Cut(item.In(value), "=")
		if p.cannotSee(name.In(value)) {
			continue
		}
		var on *bool
		if parsed, err := strconv.ParseBool(strings.TrimSpace(setting)); err == nil {
			on = &parsed
		} else if !p.cannotSee(setting) {
			message := fmt.Sprintf("the feature gate %s needs =true or =false, so %s does not start", name.In(value), p.Component)
			faults = append(faults, Fault{Topic: BadGate, Word: name.In(value), InValue: &name, Message: message})
			continue
		}
		for _, fault := range p.JudgeGate(name.In(value), on) {
			fault.InValue = &name
			faults = append(faults, fault)
		}
	}
	return faults
}

// JudgeGate returns the fault of one gate, if it has one. on is nil if its setting is not known.
func (p Program) JudgeGate(name string, on *bool) []Fault {
	if !Covered().Has(p.Minor) || p.cannotSee(name) {
		return nil
	}
	effect := fmt.Sprintf(", so %s does not start", p.Component)
	if p.Component == Kubeadm {
		effect = ", so kubeadm refuses the configuration"
	}
	fault, gate := Fault{Topic: BadGate, Word: name}, FindGate(p.Component, name)
	if gate == nil {
		fault.Message = fmt.Sprintf("%s has no feature gate %q, so it does not start", p.Component, name)
		if p.Component == Kubeadm && FindGate(Kubelet, name) != nil {
			fault.Message += "; that is a gate of the components, and goes in their feature-gates arguments"
		} else {
			fault.suggest(GateNames(p.Component, p.Minor))
		}
		return []Fault{fault}
	}
	switch stage := gate.At(p.Minor); {
	case !gate.Minors.Has(p.Minor):
		var clause string
		clause, fault.IsObsolete = p.absence(gate.Minors)
		fault.Message = fmt.Sprintf("the feature gate %s %s%s", name, clause, effect)
	case stage.Locked && on != nil && *on != stage.Default && p.Component != Kubeadm: // kubeadm does not enforce its locks
		since := slices.IndexFunc(gate.Stages, func(s Stage) bool { return s.Locked && s.Default == stage.Default })
		fault.Message = fmt.Sprintf("the feature gate %s is locked to %t%s%s", name, stage.Default, lockedSince(gate.Stages[since]), effect)
		fault.IsObsolete = true
	case (stage.Name == "ga" || stage.Name == "deprecated") && laterRemoval(gate.Minors) != "":
		state := map[string]string{"ga": "has graduated", "deprecated": "is deprecated"}[stage.Name]
		fault.Topic, fault.Message = Deprecated, fmt.Sprintf("the feature gate %s %s%s", name, state, laterRemoval(gate.Minors))
		fault.IsObsolete = on != nil && *on == stage.Default
	default:
		return nil
	}
	return []Fault{fault}
}

func lockedSince(stage Stage) string {
	if stage.Minors.First() <= Covered().First() {
		return ""
	}
	return fmt.Sprintf(" since Kubernetes 1.%d", stage.Minors.First())
}
