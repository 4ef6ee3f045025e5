package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
)

// maxExcuseRounds bounds how often ignored errors are excused. One round is needed for each stage that an ignored error has hidden.
const maxExcuseRounds = 4

// checkExcusing checks objects. An error that the author has ignored, turned off or made a warning must not hide others, so the
// check is repeated as if a cluster accepted it. The results keep those errors, which their ignore comments need.
func (c *checker) checkExcusing(ctx context.Context, objects []*build.Object) []rule.Result {
	excuses, excused := analysis.Excuses{}, map[*build.Object][]*rule.Issue{}
	results := c.checkObjects(ctx, objects)
	for range maxExcuseRounds {
		found := false
		excuses = maps.Clone(excuses)
		for n, result := range results {
			for _, i := range result.Issues {
				if object := objects[n]; i.Refused != nil && !c.excused[i] && c.isDismissed(i) {
					excuses[object.ID()] = slices.Concat(excuses[object.ID()], i.Refused)
					excused[object], c.excused[i], found = append(excused[object], i), true, true
				}
			}
		}
		if !found {
			break
		}
		c.Analysis = c.Excusing(excuses)
		if c.base != nil { // the stored object has most likely had the same fault, and would otherwise count as never applied
			c.base = c.base.Excusing(excuses)
		}
		results = c.checkObjects(ctx, objects)
	}
	for n, object := range objects {
		if excused[object] != nil {
			results[n].Issues = slices.Concat(excused[object], results[n].Issues)
		}
	}
	return results
}

// withoutEchoes drops the faults of generated objects that only repeat one which the author has dismissed where it is written.
func (c *checker) withoutEchoes(issues []*rule.Issue) []*rule.Issue {
	dismissed := map[*build.Object][]*rule.Issue{}
	for i := range c.excused {
		dismissed[i.At.Object] = append(dismissed[i.At.Object], i)
	}
	return slices.DeleteFunc(issues, func(i *rule.Issue) bool {
		return i.Step > 0 && slices.ContainsFunc(dismissed[i.At.Object], func(cause *rule.Issue) bool {
			return i.Refusal == cause.Refusal && i.Scope.Under(cause.Scope) && (i.Refusal != "" || i.At.Path.Equal(cause.At.Path))
		})
	})
}

// isDismissed reports whether its rule's doubt, a comment or the configuration keeps an issue from being an error.
func (c *checker) isDismissed(i *rule.Issue) bool {
	if i.IsAssumed {
		return true
	}
	file := i.At.File()
	if configured := c.Config.Severities(file.Path)[i.Rule.ID]; configured != "" && finding.Severity(configured) != finding.Error {
		return true
	}
	return slices.ContainsFunc(c.ignoresOf(file), func(comment *ignore) bool { return comment.silences(i.Rule.ID, i.At.Locate().Span) })
}

// refusedSuppliers returns the classes of some Clusters, and their templates, that have faults and are not among the objects.
// Those faults may be ignored where they are written.
func (c *checker) refusedSuppliers(objects []*build.Object) (suppliers []*build.Object) {
	if len(c.files) == len(c.Files()) {
		return nil
	}
	seen, classes := map[*build.Object]bool{}, map[*build.Object]bool{nil: true}
	for _, object := range objects {
		seen[object] = true
	}
	add := func(object *build.Object) {
		if object != nil && !seen[object] && c.Admit(object).IsRefused() {
			suppliers = append(suppliers, object)
		}
		seen[object] = true
	}
	for _, object := range objects {
		if class := c.ResolveClass(object).Object; !classes[class] {
			classes[class] = true
			add(class)
			for _, ref := range c.Refs(class) {
				add(c.Resolve(class.Unit, ref.Referent).Object)
			}
		}
	}
	return suppliers
}
