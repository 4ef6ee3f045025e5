package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/skew"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/embedded/kubeflags"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// withUpgrade adds to an object's result what it would draw at each minor on the way to Options.KubernetesVersion, and closes that
// stage. Each mistake is reported for the first minor that has it.
func (c *checker) withUpgrade(object *build.Object, now rule.Result) rule.Result {
	ended := ledger.Exempt(ledger.NotAsked)
	if c.KubernetesVersion != "" {
		now.Issues, now.Failures = slices.Clip(now.Issues), slices.Clip(now.Failures)
		ended = c.checkAhead(object, &now)
	}
	now.Account.Close(ended, ledger.Upgrade)
	return now
}

func (c *checker) checkAhead(object *build.Object, now *rule.Result) ledger.Outcome {
	destination := c.KubernetesVersion
	last, _ := skew.Minor(destination)
	switch _, layout := model.NodeSpec(object.Kind); {
	case layout != nil:
		addAhead(now, checkWithEachClass(c.MovingTo(destination).Reader(object), object))
	case object.Is("ClusterClass") && c.Users(object) == nil:
		version := stepsTo(destination, "", c.Class(object))[0]
		addAhead(now, onceAt(checkWithEachClass(c.MovingTo(version).Reader(object), object), last))
	case analysis.HasTopology(object):
		for _, version := range stepsTo(destination, rule.VersionOf(object).Text(), c.ClassOf(object)) {
			moved := analysis.AtVersion(object, version)
			minor, _ := skew.Minor(version)
			ahead := onceAt(checkWithEachClass(c.Reader(moved), moved), minor)
			for _, i := range ahead.Issues {
				putBack(i, moved, object)
			}
			addAhead(now, ahead)
		}
	case hasUnreadArguments(object):
		return ledger.Skip(ledger.Incomplete, fmt.Sprintf("the arguments of the kind %s are not read", object.Kind),
			"check them against Kubernetes' release notes")
	default:
		return ledger.Exempt(ledger.OtherKind)
	}
	if covered := kubeflags.Covered(); !covered.Has(last) {
		return ledger.Skip(ledger.Incomplete,
			fmt.Sprintf("flags and feature gates are known only for Kubernetes 1.%d to 1.%d", covered.First(), covered.Last()),
			"use a later release of capi-ls, or name a version in that range")
	}
	return ledger.Judged("the table of Kubernetes' flags")
}

// hasUnreadArguments reports whether an object of a provider whose layout is not known seems to give arguments to a node.
func hasUnreadArguments(object *build.Object) (has bool) {
	if role, _ := model.RoleOf(object.Group(), object.Kind); role == model.Bootstrap || role == model.ControlPlane {
		manifest.Walk(object.Value, nil, func(path manifest.Path, _ any) {
			has = has || strings.HasSuffix(strings.TrimSuffix(path.Last(), "s"), "Arg")
		})
	}
	return has
}

// onceAt marks a fresh result as that of a later minor.
func onceAt(r rule.Result, minor int) rule.Result {
	for _, i := range r.Issues {
		i.OnceAt(minor)
	}
	if slices.ContainsFunc(r.Issues, func(i *rule.Issue) bool { return i.Severity == finding.Error }) {
		r.Account = ledger.Account{} // the error says why the later stages did not run
	}
	return r
}

func addAhead(r *rule.Result, ahead rule.Result) {
	for _, i := range ahead.Issues {
		isSame := func(known *rule.Issue) bool {
			return known.Rule == i.Rule && known.At.Object == i.At.Object && known.Scope.Equal(i.Scope)
		}
		if i.IsAhead && i.Severity != finding.Info && !slices.ContainsFunc(r.Issues, isSame) {
			r.Issues = append(r.Issues, i)
		}
	}
	r.Failures = append(r.Failures, ahead.Failures...)
	r.Account.Merge(ahead.Account)
}

// putBack makes an issue of a Cluster at another version one of the Cluster as it is written.
func putBack(i *rule.Issue, moved, cluster *build.Object) {
	if i.Cluster == moved {
		i.Cluster = cluster
	}
	if i.Group = nil; i.At.Object == moved {
		i.At.Object, i.Fixes, i.Refused = cluster, nil, nil
	}
	for n, note := range i.Related {
		if note.At.Object == moved {
			i.Related[n].At.Object = cluster
		}
	}
}

// stepsTo returns a version for each minor that a topology passes on its way. Where the class lists versions, they are taken from there.
func stepsTo(destination, current string, class *analysis.Class) (versions []string) {
	last, _ := skew.Minor(destination)
	hasPatch := strings.Count(destination, ".") > 1
	from, isKnown := skew.Minor(current)
	if !isKnown || from == last && hasPatch {
		from = last - 1
	}
	suffix := ""
	if _, distribution, has := strings.Cut(current, "+"); has && isKnown { // such as rke2r1
		suffix = "+" + distribution
	}
	for minor := from + 1; minor <= last; minor++ {
		version := fmt.Sprintf("v1.%d.0%s", minor, suffix)
		if class != nil {
			for _, listed := range manifest.List(class.Object.Value, subject.ListedVersions) {
				if theirs, _ := skew.Minor(manifest.String(listed, nil)); theirs == minor {
					version = manifest.String(listed, nil)
				}
			}
		}
		if minor == last && hasPatch {
			if version = "v" + strings.TrimPrefix(destination, "v"); !strings.Contains(version, "+") {
				version += suffix
			}
		}
		versions = append(versions, version)
	}
	return versions
}
