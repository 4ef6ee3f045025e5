package apply

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/capi-ls/capi-ls/internal/deploy/argo"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/flux"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// thing is what a deployer has applied: an object of ours, or another deployer.
type thing struct {
	// value is as the cluster has it, and owner has applied it. owner is nil if something outside the repository has.
	value map[string]any
	owner *build.Applier
	// current is nil if the repository no longer gives it. heir applies it now.
	current map[string]any
	heir    *build.Applier

	isChanged, isFileGone bool
}

func because(effect Effect, format string, args ...any) Fate {
	return Fate{Effect: effect, Why: fmt.Sprintf(format, args...)}
}

func (c *Change) fateOfApplier(old *build.Applier) Fate {
	fate, isKnown := c.appliers[old]
	if !isKnown {
		t := thing{value: old.Value, owner: old.Parent, isChanged: true, isFileGone: c.After.File(old.File().Path) == nil}
		if next := c.next[old]; next != nil {
			t.current, t.heir, t.isChanged = next.Value, next.Parent, next.Differs(old.Deployer)
		}
		fate = c.fateOf(t)
		c.appliers[old] = fate
	}
	return fate
}

// fateOf reads every shield from the earlier side, which is what the cluster has, and how a deployer prunes from the later one.
func (c *Change) fateOf(t thing) Fate {
	// stays is the fate of a thing that its owner does not delete.
	stays := func(effect Effect, format string, args ...any) Fate {
		if t.current != nil {
			return Fate{}
		}
		return because(effect, format, args...)
	}
	if t.owner == nil { // whatever applies it is taken to prune
		return stays(Deleted, "")
	}
	owner, next, own := t.owner, c.next[t.owner], c.fateOfApplier(t.owner)
	switch {
	case own.Effect == Deleted:
		if why := orphans(owner); why != "" {
			return stays(LeftBehind, "%s is removed, and %s", owner.Label(), why)
		}
		if mark := markOn(t.value, owner, onDeletion); mark != "" {
			return stays(LeftBehind, "it has %s", mark)
		}
		return c.deletedWith(t, own)
	case next == nil && own.Effect == LeftBehind && t.isFileGone && owner.HasFoldersIn(c.After):
		next = owner // it goes on with the folder that it has
	case next == nil:
		return stays(own.Effect, "%s stays in the cluster: %s", owner.Label(), own.Why)
	}
	if t.current == nil && c.cannotTell(owner, next) {
		c.unknown[next] = true
		return because(Unknown, "not all that %s applies could be built", owner.Label())
	}
	held := c.hold(owner, next)
	if reinstalled := reinstalls(owner, next); reinstalled.Effect == Deleted && held.Effect != HeldBack {
		if mark := markOn(t.value, owner, onDeletion); mark != "" {
			return stays(LeftBehind, "it has %s", mark)
		}
		return reinstalled
	}
	if t.current != nil && (t.heir == next || t.heir == nil) {
		return updated(t, held)
	}
	if why := keepsLeavers(next); why != "" {
		return stays(LeftBehind, "%s %s", next.Label(), why)
	}
	if mark := markOn(t.value, owner, onPruning); mark != "" {
		return stays(LeftBehind, "it has %s", mark)
	}
	if held.Effect == HeldBack {
		return stays(HeldBack, "%s", held.Why)
	}
	if t.current == nil && refusesToEmpty(next) {
		return because(HeldBack, "%s would have nothing left, and does not set allowEmpty", next.Label())
	}
	return because(Deleted, "%s no longer has it, and prunes it%s", next.Label(), race(t))
}

func race(t thing) string {
	if t.heir == nil {
		return ""
	}
	return ", unless " + t.heir.Label() + " takes it over first"
}

// updated is the fate of a thing that stays with its owner.
func updated(t thing, held Fate) Fate {
	if !t.isChanged {
		return Fate{}
	}
	if mark := markOn(t.current, t.owner, onUpdate); mark != "" {
		return because(HeldBack, "it has %s", mark)
	}
	return held
}

// deletedWith is the fate of a thing whose owner's finalizer deletes it.
func (c *Change) deletedWith(t thing, own Fate) Fate {
	cause := t.owner.Label() + " is removed"
	if c.next[t.owner] != nil {
		cause = fmt.Sprintf("%s is deleted (%s)", t.owner.Label(), own.Why)
	}
	fate := because(Deleted, "%s, and its finalizer deletes what it has applied%s", cause, race(t))
	switch t.owner.Kind {
	case gitops.HelmRelease: // it goes by the release's name, whoever has that now
		fate = because(Deleted, "%s, and its finalizer uninstalls the release", cause)
	case gitops.ApplicationSet:
		fate = because(Deleted, "%s, and its Applications go with it", cause)
	}
	if fate.at = own.at; t.heir != nil && c.earlier[t.heir] == nil {
		fate.at = new(t.heir.At.At("metadata", "name"))
	}
	return fate
}

// cannotTell reports whether what a deployer no longer gives may be in a part of it that we cannot see.
func (c *Change) cannotTell(old, next *build.Applier) bool {
	if next.IsOpaque && hasLostFolder(old, next) || next.IsFailing {
		return false
	}
	outcome := next.Outcome()
	return next.IsOpaque && !old.IsOpaque || next.IsOpen || outcome.IsRefused() || !outcome.IsChecked() && outcome != old.Outcome()
}

// hasLostFolder reports whether a deployer names the same folders as before, which were all there, and no longer are.
func hasLostFolder(old, next *build.Applier) bool {
	return next.IsOpaque && !old.IsOpaque && slices.EqualFunc(old.Deployments, next.Deployments, func(a, b *gitops.Deployment) bool {
		return a.Path == b.Path && !b.IsPlugin
	})
}

// hold says why a deployer applies nothing of the change yet. It is the zero fate if it does.
func (c *Change) hold(old, next *build.Applier) Fate {
	isOnlyFiles := !next.Differs(old.Deployer) && next.HasSameVariables(old)
	own, up := c.fateOfApplier(old), c.upgrades[old]
	switch pin := c.pinOf(next); {
	case isSuspended(next):
		return because(HeldBack, "%s is suspended", next.Label())
	case own.Effect == HeldBack:
		return because(HeldBack, "the change to %s waits: %s", next.Label(), own.Why)
	case next.IsFailing:
		return because(HeldBack, "%s fails", next.Label())
	case hasLostFolder(old, next):
		return because(HeldBack, "the folder of %s is gone, so it fails and prunes nothing", next.Label())
	case next.Kind == gitops.ApplicationSet && field(next, "syncPolicy.applicationsSync") == "create-only":
		return because(HeldBack, "%s has applicationsSync: create-only", next.Label())
	case isOnlyFiles && next.From != nil && next.From.Suspended:
		return because(HeldBack, "the %s of %s is suspended", next.From.Kind, next.Label())
	case isOnlyFiles && pin != "" && pin == c.pinOf(old):
		return because(HeldBack, "%s stays at the revision %s", next.Label(), placeholder.Restore(pin))
	case up.Waits && !up.Happens:
		return because(HeldBack, "%s", waitsForVersion(next))
	}
	return Fate{}
}

func waitsForVersion(release *build.Applier) string {
	return fmt.Sprintf("edits to the chart of %s wait for a new version in Chart.yaml, unless reconcileStrategy is Revision", release.Label())
}

var fixedRevision = regexp.MustCompile(`^([0-9a-f]{40}|v?\d+\.\d+\.\d+([-+].*)?|refs/tags/.*)$`)

// pinOf returns the tag or the commit that all of a deployer's files come from, or "" if some follow a branch.
func (c *Change) pinOf(a *build.Applier) (pin string) {
	if a.From != nil {
		return a.From.Pin
	}
	if a.Kind != gitops.Application {
		return ""
	}
	for _, pin = range argo.Revisions(a.Deployer) {
		history := c.options.History
		if !fixedRevision.MatchString(pin) && (history == nil || !history.IsTag(filepath.Dir(a.File().Path), pin)) {
			return ""
		}
	}
	return pin
}

// forced is the fate of a changed object that its deployer may delete to create it anew.
func (c *Change) forced(object, old *build.Object, by *build.Applier) Fate {
	if by.Kind == gitops.Application && hasOption(object.Value, by, "Force=true") && hasOption(object.Value, by, "Replace=true") {
		return because(Deleted, "%s syncs it with Force=true and Replace=true, which deletes it to create it again", by.Label())
	}
	forces := by.Kind == gitops.Kustomization && (flux.KustomizationOf(by.Deployer).Spec.Force || markOn(object.Value, by, onRefusal) != "")
	if !forces || c.options.Refusal == nil {
		return Fate{}
	}
	path, isRefused := c.options.Refusal(object, old)
	if !isRefused {
		return Fate{}
	}
	fate := because(Deleted, "the change to %s is refused, and %s then forces it by deleting the object", path, by.Label())
	fate.at = new(object.Origin(path))
	return fate
}
