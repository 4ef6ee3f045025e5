//go:build conformance

package conformance

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// This file says whether a finding is at the field that the cluster names. It goes by the finding's text position, as a user does.

// placedFinding is a finding without its file, which would keep every mutant's parsed text in memory.
type placedFinding struct {
	rule, message string
	severity      finding.Severity
	at            field
	related       []field
}

type field struct {
	kind string
	path manifest.Path
	// patch is the name of the class's patch that the field is in, and target the path of the operation there.
	patch, target string
}

func place(f finding.Finding) placedFinding {
	placed := placedFinding{rule: f.Rule, message: f.Message, severity: f.Severity, at: fieldAt(f.File, f.Span)}
	for _, r := range f.Related {
		placed.related = append(placed.related, fieldAt(r.File, r.Span))
	}
	return placed
}

// fieldAt returns the innermost field whose key or value holds a span. Each file has one object.
func fieldAt(file *workspace.File, span text.Span) (at field) {
	if len(file.Objects) == 0 {
		return at
	}
	o := file.Objects[0]
	at.kind = o.Kind
	o.Document.Root().Walk(nil, func(path manifest.Path, node *manifest.Node, _ bool) {
		if node.Span.Start <= span.Start && span.End <= node.Span.End && len(path) >= len(at.path) {
			at.path = slices.Clone(path)
		}
	})
	if patch := manifest.P("spec.patches.*"); at.path.Under(patch) {
		at.patch = manifest.String(o.Value, at.path[:len(patch)].Child("name"))
	}
	if operation := manifest.P("spec.patches.*.definitions.*.jsonPatches.*"); at.path.Under(operation) {
		at.target = manifest.String(o.Value, at.path[:len(operation)].Child("path"))
	}
	return at
}

var (
	namedField = regexp.MustCompile(`(?:^|[\s\[."])((?:spec|metadata)(?:\.[^\s:"\[]+|\[[^\]]*\])*)(?:: |")`)
	namedPatch = regexp.MustCompile(`for patch "([^"]+)"`)
)

func captured(pattern *regexp.Regexp, message string) (all []string) {
	for _, match := range pattern.FindAllStringSubmatch(message, -1) {
		all = append(all, match[1])
	}
	return all
}

// isElsewhere reports whether the cluster names a field or a patch, and capi-ls has errors only in other places.
func (v verdict) isElsewhere() bool {
	namesOne := namedField.MatchString(v.message) || namedPatch.MatchString(v.message)
	return namesOne && !v.isAtNamedField()
}

func (v verdict) isAtNamedField() bool {
	return slices.ContainsFunc(v.errors(), func(f placedFinding) bool {
		return slices.Contains(captured(namedPatch, v.message), f.at.patch) ||
			slices.ContainsFunc(captured(namedField, v.message), func(name string) bool {
				if v.refused == nil {
					return f.leadsTo(name)
				}
				if f.rule == "wrong-type" && manifest.ParseField(v.refused.Object, name).Under(f.at.path) {
					return true // the server takes the keys of a mapping in the wrong place for unknown fields
				}
				return slices.ContainsFunc(append(f.related, f.at), func(at field) bool { return at.is(v.refused, name) })
			})
	})
}

// is reports whether a field is the named one or inside it. What is absent is shown at the nearest field that is written,
// or at the first key of that if it has no key of its own.
func (at field) is(o *object, name string) bool {
	named := manifest.ParseField(o.Object, name)
	// A webhook names the fields of one version, whichever was sent.
	older, _ := model.ToV1Beta1(o.GetKind(), named)
	newer, _ := model.ToV1Beta2(o.GetKind(), named)
	return at.kind == o.GetKind() && slices.ContainsFunc([]manifest.Path{named, older, newer}, func(path manifest.Path) bool {
		written := manifest.Present(o.Object, path)
		hasNoKey := len(written) == 0 || manifest.IsIndex(written.Last())
		return path != nil && (at.path.Under(path) || at.path.Equal(written) || hasNoKey && at.path.Parent().Equal(written))
	})
}

var subscript = regexp.MustCompile(`\[[^\]]*\]`)

// leadsTo is for a field of a generated object, which no file has. The finding must name it, or be on what writes it.
func (f placedFinding) leadsTo(name string) bool {
	path := manifest.P(subscript.ReplaceAllString(name, ""))
	key := path.Last()
	// One operation has one finding, though it may write several fields that are wrong.
	writesIt := f.at.target != "" && slices.Contains(path, manifest.ParsePointer(strings.TrimRight(f.at.target, "/-0")).Last())
	return writesIt || strings.Contains(f.message, key) || strings.Contains(f.at.target, key) || slices.Contains(f.at.path, key)
}
