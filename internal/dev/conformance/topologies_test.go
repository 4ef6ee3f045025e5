//go:build conformance

package conformance

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// TestTopologies gives the real topology controller mutated classes and Clusters, and then changes some of those that it has reconciled.
func TestTopologies(t *testing.T) {
	if *creations == 0 {
		t.Skip("no creations were asked for")
	}
	s := startServer(t)
	s.startManagers(t)
	s.holdBackOtherControllers(t)
	r := &run{server: s, settings: settingsOfRelease(t), originals: originalTopologies(t)}
	group, ctx := errgroup.WithContext(t.Context())
	group.SetLimit(24)
	for n := 0; ctx.Err() == nil && (n < *creations || r.wantsUpdates()); n++ {
		group.Go(func() error { return r.try(ctx, n) })
	}
	err := group.Wait()
	tally(t, "creations", r.created, onTopologies)
	tally(t, "updates", r.updated, onTopologies)
	t.Logf("%6d  generated objects were compared; %d templates rotated, and %d MachineSets appeared", r.compared, r.rotated, r.appeared)
	check(t, err)
}

// run is the state of TestTopologies.
type run struct {
	*server
	settings  workspace.Settings
	originals []topology

	sync.Mutex
	created, updated            []verdict
	compared, rotated, appeared int
}

func (r *run) wantsUpdates() bool {
	r.Lock()
	defer r.Unlock()
	return len(r.updated) < *updates
}

// try creates one topology in a namespace of its own, and changes it a few times while both sides accept it.
// Its number decides its mutations.
func (r *run) try(ctx context.Context, n int) error {
	random := rand.New(rand.NewPCG(*seed, uint64(n)))
	original := pick(random, r.originals).clone()
	for _, o := range original {
		o.SetNamespace(fmt.Sprint("case-", n))
	}
	var before topology
	current := r.edited(random, original, false)
	history := fmt.Sprintf("case %d\n%s", n, current.diffFrom(original))
	for changes := 0; ; changes++ {
		v, err := r.judge(ctx, current, before, history)
		if err != nil || v.message != "" || len(v.errors()) > 0 || v.mismatch != "" || changes == 3 || !r.wantsUpdates() ||
			!r.canChange(current, before) {
			return err
		}
		before, current = current, r.edited(random, current, true)
		history += "and then\n" + current.diffFrom(before)
	}
}

// canChange reports whether the cluster's state is what a topology's files say. capi-ls sees one change, and not those before it.
func (r *run) canChange(top, before topology) bool {
	if before == nil {
		return !top.hasPools() || running().Has(release.V1Beta2) // v1.10 stops at a pool whose workload cluster it cannot reach
	}
	if strings.Contains(strings.ToLower(top.diffFrom(before)), "naming") {
		return false
	}
	units, base := top.units(r.settings), before.units(r.settings)
	a := kept.Analysis.Analyze(units)
	return a.StoredDefaults(clusterIn(units), a.On(base), clusterIn(base)) == nil
}

// judge applies a topology, and compares. before is nil for a creation.
func (r *run) judge(ctx context.Context, top, before topology, change string) (v verdict, err error) {
	v = verdict{change: change, isUpdate: before != nil}
	c := &comparison{server: r.server, units: top.units(r.settings), cluster: top.cluster()}
	if v.isUpdate {
		c.base = before.units(r.settings)
		c.old, err = r.inventoryOf(ctx, before.cluster())
	}
	if err == nil {
		v.findings, err = findingsIn(ctx, c.units, c.base, c.units.Files()...)
	}
	if err == nil {
		v.refusal, err = r.apply(ctx, top, before)
	}
	if err == nil && v.message == "" && len(v.errors()) == 0 {
		v.mismatch, err = c.mismatch(ctx)
	}
	if err == nil && v.message != "" && (v.refused == nil || v.isUpdate) {
		err = r.pause(ctx, top.cluster()) // or the controller would go on trying
	}
	if err != nil {
		return v, fmt.Errorf("no verdict on %s: %w", v, err)
	}
	r.Lock()
	defer r.Unlock()
	if v.isUpdate {
		r.updated = append(r.updated, v)
	} else {
		r.created = append(r.created, v)
	}
	r.compared, r.rotated, r.appeared = r.compared+c.compared, r.rotated+c.rotated, r.appeared+c.appeared
	return v, nil
}

// apply sends the changed objects as a server-side apply, and then once more those that were refused, as the next run of a tool would.
func (r *run) apply(ctx context.Context, top, before topology) (answer refusal, err error) {
	left := top.changedFrom(before)
	// What the controller would make of half the change is not the question.
	pauses := before != nil && len(left) > 1
	if pauses {
		if err := r.pause(ctx, top.cluster()); err != nil {
			return answer, err
		}
	}
	if answer, left, err = r.send(ctx, left); err == nil && left != nil && pauses {
		answer, left, err = r.send(ctx, left)
	}
	if err != nil || left != nil {
		return answer, err
	}
	if pauses {
		if answer.message, err = r.unpause(ctx, top.cluster()); err != nil || answer.message != "" {
			return answer, err
		}
	}
	answer.message, err = r.reconcileCluster(ctx, top.cluster())
	return answer, err
}

// send returns the objects that were refused, and the first refusal.
func (r *run) send(ctx context.Context, objects []*object) (first refusal, refused []*object, err error) {
	for _, o := range objects {
		var message string
		if message, err = refusalOf(ctx, r.applying(o, "user")); err == nil && message == "" && o.GetKind() == "ClusterClass" {
			message, err = r.reconcileClass(ctx, o)
		}
		if err != nil {
			return first, nil, err
		}
		if message == "" {
			continue
		}
		if refused = append(refused, o); first.message == "" {
			first = refusal{message, o}
		}
		// Without its class or a template, a new Cluster would only make the webhook wait.
		if stored, _ := r.stored(ctx, o); stored == nil || strings.HasSuffix(o.GetKind(), "Template") {
			return first, slices.Clone(objects), nil
		}
	}
	return first, refused, nil
}

func (top topology) hasPools() bool {
	return len(manifest.List(top.cluster().Object, manifest.P("spec.topology.workers.machinePools"))) > 0
}
