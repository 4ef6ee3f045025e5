package engine

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rewrite"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// claim is a fix that a rule has called safe, in a text that builds read. Other objects than the rule has seen may be made from it.
type claim struct {
	located
	fix *finding.Fix
}

// proveFixes leaves a fix in such a text safe only if building again changes nothing but the fields that its finding is about.
func (c *checker) proveFixes(shown []located, findings []finding.Finding) {
	isBuilt := func(change finding.Change) bool { return c.BuildsWith(change.File.Path) != nil }
	var claims []claim
	for i, l := range shown {
		for j := range findings[i].Fixes {
			if fix := &findings[i].Fixes[j]; fix.Safe && l.At.Object != nil && slices.ContainsFunc(fix.Changes, isBuilt) {
				if fix.Safe = !c.ForEditor && !c.movesNamedValue(*fix); fix.Safe {
					claims = append(claims, claim{l, fix})
				}
			}
		}
	}
	c.prove(claims)
}

// movesNamedValue reports whether a fix takes away a key of a chart's values that a template names, perhaps in a branch that is off.
func (c *checker) movesNamedValue(fix finding.Fix) bool {
	for _, change := range fix.Changes {
		after, _ := text.Apply(change.File.Text, change.Edits) // the edits of a fix do not overlap
		for _, edit := range change.Edits {
			for _, key := range keyPattern.FindAllStringSubmatch(change.File.Text[edit.Span.Start:text.LineEnd(change.File.Text, edit.Span.End)],
				-1) {
				isGone := strings.Count(after, key[0]) < strings.Count(change.File.Text, key[0])
				namesIt := func(unit *build.Unit) bool { return unit.ReadsKey(key[1]) }
				if isGone && c.ChartOf(change.File.Path) == "" && slices.ContainsFunc(c.BuildsWith(change.File.Path), namesIt) {
					return true
				}
			}
		}
	}
	return false
}

var keyPattern = regexp.MustCompile(`([\w.-]+)["']?:`)

// prove tries all claims in one build, and halves them where that fails.
func (c *checker) prove(claims []claim) {
	switch {
	case len(claims) == 0 || c.holds(claims):
	case len(claims) == 1:
		claims[0].fix.Safe = false
	default:
		c.prove(claims[:len(claims)/2])
		c.prove(claims[len(claims)/2:])
	}
}

func (c *checker) holds(claims []claim) bool {
	var findings []finding.Finding
	about := map[*build.Object][]manifest.Path{}
	for _, claim := range claims {
		findings = append(findings, finding.Finding{Fixes: []finding.Fix{*claim.fix}})
		for _, i := range slices.Concat([]*rule.Issue{&claim.Issue}, claim.merged, claim.consequences) {
			about[i.At.Object] = append(about[i.At.Object], i.At.Path)
			for _, offer := range i.Offers {
				for _, edit := range offer.Edits {
					if edit.Object != i.At.Object {
						about[edit.Object] = []manifest.Path{nil}
					}
				}
			}
		}
	}
	texts, applied := rewrite.Fixed(findings, false)
	if applied < len(claims) {
		return false
	}
	after, compared := c.With(texts), map[*build.Unit]bool{}
	for path := range texts {
		for _, unit := range c.BuildsWith(path) {
			if !compared[unit] && !changesOnly(unit, after.SameBuild(unit), about) {
				return false
			}
			compared[unit] = true
		}
	}
	return true
}

// changesOnly reports whether a build gives the same after some fixes, but for some fields of each object.
func changesOnly(before, after *build.Unit, about map[*build.Object][]manifest.Path) bool {
	if after == nil || len(after.Objects) != len(before.Objects) || !slices.Equal(before.OtherObjects(), after.OtherObjects()) {
		return false
	}
	for i, object := range before.Objects {
		if !isMended(nil, object.Value, after.Objects[i].Value, about[object]) {
			return false
		}
	}
	return true
}

// isMended reports whether two values differ only at some faulty fields, and in the keys that come and go when those are moved.
func isMended(path manifest.Path, before, after any, faulty []manifest.Path) bool {
	isBeside := func(field manifest.Path) bool {
		return path.Under(field) || (after == nil || manifest.IsIndex(field.Last())) && path.Under(field.Parent()) || after == nil &&
			field.Under(path)
	}
	if reflect.DeepEqual(before, after) || faulty != nil && before == nil || slices.ContainsFunc(faulty, isBeside) {
		return true
	}
	segments := slices.Concat(manifest.Segments(before), manifest.Segments(after))
	return segments != nil && manifest.TypeName(before) == manifest.TypeName(after) &&
		!slices.ContainsFunc(segments, func(segment string) bool {
			old, _ := manifest.Get(before, manifest.Path{segment})
			current, _ := manifest.Get(after, manifest.Path{segment})
			return !isMended(path.Child(segment), old, current, faulty)
		})
}
