package talos

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/siderolabs/talos/pkg/machinery/config/configloader"
	"gopkg.in/yaml.v3"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// run follows the patches of one spec.
type run struct {
	embedded.Reading
	patches []*patch
	// isPartial marks a spec with a patch that is not known, after which anything may be in the configuration.
	isPartial bool
}

const (
	noData      = "no Machine gets bootstrap data"
	nodeRefuses = "the node refuses its configuration"
)

func (r *run) refuse(at manifest.Path, format string, args ...any) *embedded.Fault {
	fault := r.AddAt(embedded.Talos, at, format+", so %s", append(args, noData)...)
	fault.IsRefusal = true
	return fault
}

// decodeEach finds what no version of Talos can decode. A JSON patch's value is decoded too, though a later operation might remove it.
func (r *run) decodeEach() {
	for i, p := range r.patches {
		err := decodeAlone(p.text())
		if err == nil || p.isJSON() && r.mayBeUndone(i) {
			continue
		}
		report := func(a *part, err error) { r.explainDecoding(p, a, err) }
		if !p.culprits(p.roots(), decodeAlone, report) {
			report(p.roots()[len(p.documents)-1], err)
		}
	}
}

// mayBeUndone reports whether a later operation removes or replaces a part of what one has written.
func (r *run) mayBeUndone(index int) bool {
	for _, own := range r.patches[index].roots()[0].children() {
		for _, later := range r.patches[index+1:] {
			if !later.isJSON() {
				continue
			}
			for _, other := range later.roots()[0].children() {
				if other.target().Overlaps(own.target()) && other.target().Last() != "-" &&
					(own.target().Under(other.target()) || other.field("op") != nil && other.field("op").node.Value != "add") {
					return true
				}
			}
		}
	}
	return false
}

var noise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`error decoding document \S+ \(line \d+\): |error decoding \S* to \S+: ` +
		`|yaml: (unmarshal|construct) errors:\s*` +
		`|(at )?line \d+(, column \d+)?: ?|failure applying rfc6902 patches to talos machine config: |v1alpha1\.Config: |\s*\(line \d+\)`)
})

// plainly leaves out the lines, which are those of another text.
func plainly(message string) string {
	return strings.Join(strings.Fields(noise().ReplaceAllString(message, "")), " ")
}

func (r *run) explainDecoding(p *patch, a *part, err error) {
	effect := noData
	if p.isJSON() {
		effect = nodeRefuses
	}
	root := a
	for root.parent != nil {
		root = root.parent
	}
	kind := ""
	if header := root.field("kind"); header != nil {
		kind = header.node.Value
	}
	fault := r.AddAt(embedded.Talos, nil, "Talos cannot decode this (%s), so %s", plainly(err.Error()), effect)
	fault.IsRefusal = true
	target := a.target()
	parent, depth := shape.Descend(Schema(kind), target)
	switch operation := a.operation(); {
	case operation != nil && operation.field("path") != nil && !strings.HasPrefix(operation.field("path").node.Value, "/"):
		fault.Message = "an operation's path must begin with /, so " + noData
		p.place(fault, operation.field("path"), false)
	case strings.Contains(err.Error(), "already defined") && p.repeatedKey() != nil:
		fault.Message, fault.Path, fault.Span = "Talos refuses a key that is there twice, so "+effect, p.at, p.repeatedKey()
	case Schema(kind) == nil:
		fault.Message, fault.IsUnknownField = fmt.Sprintf("Talos has no kind %q, so %s", kind, effect), true
		fault.Suggest(kind, Kinds())
		p.place(fault, root.field("kind"), false)
	case depth < len(target) && parent.Type == "object" && (isUnknownKey(err) || depth == 0):
		fault.Message = fmt.Sprintf("Talos has no field %q in %s, so %s", target[depth],
			cmp.Or(target[:depth].String(), kind, "a configuration"), effect)
		fault.IsUnknownField = true
		if home := homeOf(Schema(kind), target[depth], target[:depth]); home != "" {
			fault.Message += "; it belongs under " + home
		} else {
			fault.Suggest(target[depth], shape.FieldNames(parent))
		}
		if operation != nil && depth < len(operation.target()) {
			fault.Span = spanOfSegment(operation.field("path").node.Value, depth)
			p.place(fault, operation.field("path"), false)
		} else {
			p.place(fault, a, true)
		}
	default:
		if wanted := shape.At(Schema(kind), target); wanted != nil && strings.Contains(fault.Message, "cannot construct") {
			if noun := shape.Noun(wanted.Type); wanted.Type != "" && (wanted.Type != "string" || a.node.Kind != yaml.ScalarNode) {
				fault.Message = fmt.Sprintf("%s must be %s, so %s", cmp.Or(target.Field(), "a patch"), noun, effect)
			}
		}
		p.place(fault, a, false)
	}
}

// follow applies the patches in order, and validates the end. One patch may complete another.
func (r *run) follow(generated []byte) {
	if generated == nil && (r.isPartial || r.patches == nil) {
		return
	}
	states := [][]byte{generated}
	for _, p := range r.patches {
		before := states[len(states)-1]
		after, err := apply(before, p.text())
		if err != nil {
			r.explainApplying(p, before, err)
			return
		}
		states = append(states, after)
	}
	reasons, err := validate(states[len(r.patches)])
	if r.isPartial {
		return
	} else if err != nil {
		at := sort.Search(len(r.patches)-1, func(i int) bool { return decode(states[i+1]) != nil })
		fault := r.AddAt(embedded.Talos, r.patches[at].at, "after this, Talos cannot decode the configuration (%s), so %s",
			plainly(err.Error()), nodeRefuses)
		fault.IsRefusal = true
		return
	}
	const mostReasons = 10 // each costs many runs
	for _, reason := range r.despiteHoles(generated, reasons[:min(len(reasons), mostReasons)]) {
		r.explainValidation(states, reason)
	}
}

func (r *run) explainApplying(p *patch, before []byte, err error) {
	if p.documents == nil {
		r.refuse(p.at, "an empty patch counts as a JSON patch, which cannot be applied from talosVersion v1.12 on")
		return
	}
	first := p.roots()[0]
	hasMisfits := slices.ContainsFunc(r.patches, func(p *patch) bool { return p.misfits != nil })
	switch {
	case strings.Contains(err.Error(), "multi-document"):
		fault := r.refuse(nil, "a JSON patch cannot be applied to a configuration of several documents, as all are from talosVersion v1.12 on")
		fault.Message += "; write it as a strategic patch"
		if p.place(fault, first, false); p.written == nil {
			fault.Path, fault.OnKey = p.at.Parent(), true
		}
	case r.isPartial || hasMisfits && p.isJSON():
		r.Skip("a Talos patch does not apply without what a placeholder stands for", embedded.GiveValues)
	case p.isJSON():
		operations := first.children()
		at := sort.Search(len(operations)-1, func(i int) bool {
			_, err := apply(before, p.text(operations[i+1:]...))
			return err != nil
		})
		fault := r.refuse(nil, "the operation cannot be applied to the configuration that Talos generates (%s)", plainly(err.Error()))
		if absent := firstAbsent(before, operations[at].target()); absent != nil && at == 0 {
			fault.Message = fmt.Sprintf("at this point the configuration has no %s, so %s", absent.Pointer(), noData)
			if op := operations[at].field("op"); len(absent) < len(operations[at].target()) && op != nil && op.node.Value != "remove" {
				fault.Message += "; add that as a whole"
			}
		}
		p.place(fault, cmp.Or(operations[at].field("path"), operations[at]), false)
	default:
		try := func(patch string) error {
			_, err := apply(before, patch)
			return err
		}
		report := func(a *part, err error) {
			fault := r.refuse(nil, "this cannot be applied to the configuration (%s)", plainly(err.Error()))
			if errors.Is(err, configloader.ErrLookupFailed) {
				fault.Message = "the configuration of this type of machine has nothing here to delete, so " + noData
			}
			p.place(fault, a, a != nil && a.node.Content != nil)
		}
		if decode(before) != nil && before != nil || !p.culprits(p.roots(), try, report) {
			report(nil, err)
		}
	}
}

// firstAbsent returns the shortest start of a path that a configuration lacks, or nil.
func firstAbsent(configuration []byte, path manifest.Path) manifest.Path {
	value, _ := manifest.ToValue(string(configuration))
	if present := manifest.Present(value, path); len(present) < len(path) {
		return path[:len(present)+1]
	}
	return nil
}

// despiteHoles returns the reasons that hold without the unknown values too.
func (r *run) despiteHoles(state []byte, reasons []string) []string {
	if reasons == nil || !slices.ContainsFunc(r.patches, func(p *patch) bool { return p.holes != nil }) {
		return reasons
	}
	for _, p := range r.patches {
		reasons = slices.DeleteFunc(reasons, func(reason string) bool {
			return slices.ContainsFunc(p.holes, func(hole *part) bool { return !hole.isHeader() && strings.Contains(reason, hole.node.Value) })
		})
		holes := slices.DeleteFunc(slices.Clone(p.holes), (*part).isHeader)
		for i, hole := range holes {
			if operation := hole.operation(); operation != nil && len(hole.path) == 2 {
				holes[i] = operation
			}
		}
		if after, err := apply(state, p.text(holes...)); err == nil {
			state = after
		}
	}
	remaining, _ := validate(state)
	return slices.DeleteFunc(reasons, func(reason string) bool {
		return !slices.ContainsFunc(remaining, isLike(reason))
	})
}

var quotedOrCounted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|\[\d+\]|\b\d+\b`) })

// isLike matches a reason but for the names and the indexes in it, which change when a part is left out.
func isLike(reason string) func(string) bool {
	bare := quotedOrCounted().ReplaceAllString(reason, "")
	return func(other string) bool { return quotedOrCounted().ReplaceAllString(other, "") == bare }
}

// explainValidation blames the patch from which on a reason holds, and the smallest part of it without which the reason is gone.
func (r *run) explainValidation(states [][]byte, reason string) {
	count := func(state []byte, matches func(string) bool) int {
		reasons, _ := validate(state)
		return len(slices.DeleteFunc(reasons, func(other string) bool { return !matches(other) }))
	}
	isSame := func(other string) bool { return other == reason }
	at := sort.Search(len(states)-1, func(i int) bool { return states[i] != nil && count(states[i], isSame) > 0 })
	fault := embedded.Fault{Topic: embedded.Talos, Message: nodeRefuses + ": " + plainly(reason), IsRefusal: true}
	if at == 0 { // only the hostname can be wrong in what is generated
		fault.Path = manifest.P("hostname.source")
		r.Faults = append(r.Faults, fault)
		return
	}
	p, runs := r.patches[at-1], 0
	alike := count(states[at], isLike(reason))
	isCause := func(a *part) bool {
		const mostRuns = 200
		if runs++; runs > mostRuns || a.isHeader() || p.left[a.node] {
			return false
		}
		after, err := apply(states[at-1], p.text(a))
		return err == nil && decode(after) == nil && count(after, isSame) == 0 && count(after, isLike(reason)) < alike
	}
	var culprit *part
	for parts := p.roots(); parts != nil; parts = culprit.children() {
		next := 0
		if isWholePatch := len(parts) == 1 && (culprit == nil || culprit.parent == nil && p.isJSON()); !isWholePatch {
			if next = slices.IndexFunc(parts, isCause); next < 0 {
				break
			}
		}
		culprit = parts[next]
	}
	switch {
	case culprit == nil || p.at[0] == "hostname":
		culprit = nil
	case slices.ContainsFunc(p.holes, func(hole *part) bool { return culprit.holds(hole) && len(hole.path) <= len(culprit.path)+1 }),
		r.hasMisfitNear(culprit.target()):
		return // the right value may mend it
	default:
		culprit = culprit.fieldNamedIn(reason)
	}
	p.place(&fault, culprit, culprit != nil && culprit.node.Content != nil && !manifest.IsIndex(culprit.path.Last()) && culprit.parent != nil)
	r.Faults = append(r.Faults, fault)
}

// hasMisfitNear reports whether an unknown value was taken out beside a path, above it or below it.
func (r *run) hasMisfitNear(path manifest.Path) bool {
	isNear := func(misfit *part) bool {
		return misfit.target().Overlaps(path) || len(path) > 2 && misfit.target().Parent().Equal(path.Parent())
	}
	return slices.ContainsFunc(r.patches, func(p *patch) bool { return slices.ContainsFunc(p.misfits, isNear) })
}
