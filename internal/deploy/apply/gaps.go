package apply

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

const reviewByHand = "review it by hand"

func (c *Change) gap(a *build.Applier, remedy, format string, args ...any) {
	at := a.At(nil)
	c.Gaps = append(c.Gaps, workspace.Gap{
		Reason: ledger.NotCompared, File: at.File, Span: at.KeySpan(), Kind: a.Kind, Name: placeholder.Restore(a.Name),
		Detail: a.Label() + ": " + fmt.Sprintf(format, args...), Remedy: remedy,
	})
}

// findGaps is the last line of defence: it names each change to a deployer that may reach a Cluster and that no object shows.
func (c *Change) findGaps() {
	const elsewhere = "what it applies is not in this repository, or takes a program"
	for _, old := range c.Before.Graph().Appliers {
		if next := c.next[old]; next != nil {
			c.compare(old, next)
		} else if old.IsOpaque {
			c.gap(old, reviewByHand, "it is removed, and %s", elsewhere)
		}
	}
	for _, a := range c.After.Graph().Appliers {
		if c.earlier[a] == nil && a.IsOpaque {
			c.gap(a, reviewByHand, "it is new, and %s", elsewhere)
		}
	}
}

func (c *Change) compare(old, next *build.Applier) {
	matters := old.Matters() || next.Matters() || next.IsOpaque
	wasSuspended := isSuspended(old) && !isSuspended(next) || old.From != nil && old.From.Suspended && next.From != nil &&
		!next.From.Suspended
	switch changed := changedUnseen(old.AllUnseen(), next.AllUnseen(), matters); {
	case c.unknown[next] && (next.Releases() == nil || next.Outcome().IsChecked()): // a release that is not rendered says so itself
		c.gap(next, "`capi-ls check` says why", "after the change, not all that it applies could be built")
	case hasLostFolder(old, next):
	case changed != nil && next.Releases() != nil && chartOf(next) == nil && chartOf(old) == nil && !changed[0].IsSource:
	case changed != nil && next.IsOpen:
		c.gap(next, "compare what `argocd appset generate` prints for both", "%s has changed, and not all of its generators can be run",
			changed[0].What)
	case changed != nil && changed[0].IsSource:
		c.gap(next, "render both states, and compare them with --base-path", "%s has changed, and only the files here are read",
			changed[0].What)
	case changed != nil:
		c.gap(next, reviewByHand, "%s has changed, and the effect of that is not known", changed[0].What)
	case wasSuspended && (matters || next.Releases() != nil && !next.Outcome().IsChecked()):
		c.gap(next, "compare with the commit that suspended it", "it is resumed, and applies all that has changed since")
	case c.upgrades[old].Repackages && c.options.History != nil:
		if commit := c.options.History.EditedSinceVersion(chartOf(old).Dir); commit != "" {
			c.gap(next, "see them with --base "+commit, "earlier edits to its chart have waited for a new version, and arrive now")
		}
	}
}

// changedUnseen returns what differs, with the sources first. Where a deployer has nothing of ours, only those can bring something.
func changedUnseen(before, after []gitops.Unseen, matters bool) (changed []gitops.Unseen) {
	states := map[string]*[2][]string{}
	for side, all := range [][]gitops.Unseen{before, after} {
		for _, unseen := range all {
			if states[unseen.What] == nil {
				states[unseen.What], changed = new([2][]string), append(changed, unseen)
			}
			states[unseen.What][side] = append(states[unseen.What][side], unseen.State)
		}
	}
	changed = slices.DeleteFunc(changed, func(unseen gitops.Unseen) bool {
		old, current := states[unseen.What][0], states[unseen.What][1]
		slices.Sort(old)
		slices.Sort(current)
		return slices.Equal(slices.Compact(old), slices.Compact(current)) || !matters && !unseen.IsSource ||
			unseen.IsValue && (old == nil || current == nil)
	})
	if at := slices.IndexFunc(changed, func(unseen gitops.Unseen) bool { return unseen.IsSource }); at >= 0 {
		return changed[at:]
	} else if len(changed) == 0 {
		return nil
	}
	return changed
}
