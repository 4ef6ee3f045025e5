package engine

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
)

// joinGroups shows the findings that share one cause as one, at the cause, with each of their places as a related one.
// It comes last, so that an ignore comment on one of the places, and the comparison with a base, still go by that place.
func (c *checker) joinGroups(all []located) (joined []located) {
	type key struct {
		object        *build.Object
		rule, message string
		severity      finding.Severity
	}
	groups := map[key][]located{}
	for _, l := range all {
		if group := l.cause.Group; group == nil || !c.reported[group.At.File().Path] {
			joined = append(joined, l)
		} else {
			k := key{group.At.Object, l.Rule, group.Message, l.Severity}
			groups[k] = append(groups[k], l)
		}
	}
	for _, members := range groups {
		joined = append(joined, join(members))
	}
	return inOrder(joined)
}

func join(members []located) located {
	first := members[0]
	if len(members) == 1 {
		return first
	}
	group, seen := first.cause.Group, map[*build.Object]bool{}
	shared := &cause{Issue: rule.Issue{Rule: first.cause.Rule, Severity: first.Severity, At: group.At, Message: group.Message}}
	for _, l := range members {
		shared.Related = append(shared.Related, rule.Note{At: l.cause.At, Message: l.cause.Group.Note})
		for _, cluster := range l.cause.clusters {
			if !seen[cluster] {
				seen[cluster], shared.clusters = true, append(shared.clusters, cluster)
			}
		}
	}
	return locate(shared)
}
