package impact

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// comparison collects what a change does to one Cluster.
type comparison struct {
	Cluster
	secrets *credential.Set
	// hasPreflightChecks is false where the management cluster has switched them off.
	hasPreflightChecks bool
}

func (p *pair) newComparison(shared *sharedCredentials) *comparison {
	c := &comparison{secrets: p.credentials(shared), Cluster: Cluster{
		Name: placeholder.Restore(p.name), Namespace: placeholder.Restore(cmp.Or(p.namespace, "default")),
		Changes: []Change{}, Rolls: []Roll{}, Deletes: []Deletion{}, Notes: []string{}, Complete: true,
	}}
	c.hasPreflightChecks = p.after.Target.Gates.HasPreflightChecks()
	return c
}

// compare takes all of the change for applied.
func (c *comparison) compare(p *pair) {
	switch {
	case p.before.cluster == nil && p.after.cluster != nil:
		c.create("Cluster", "")
		return
	case p.before.cluster != nil && p.after.cluster == nil:
		c.delete("Cluster", "")
		c.describe(p.before.ownParts())
		return
	case p.after.hasTopology() && sameContent(p.before.cluster, p.after.cluster):
		c.Through = p.after.ResolveClass(p.after.cluster).Object
	}
	old, oldErr := p.before.parts(c.secrets)
	p.after.existing = p.before.generated
	defer func() { p.before.generated, p.after.generated, p.after.existing = nil, nil, nil }() // a fleet's would not fit in memory
	current, err := p.after.parts(c.secrets)
	c.patches = slices.Concat(p.before.patchesApplied(), p.after.patchesApplied())
	switch {
	case err == nil && oldErr == nil:
		c.compareParts(old, current)
		c.allowForStoredDefaults(old, p)
		return
	case oldErr == nil && c.compareAsStored(old, p):
		return
	case err != nil && oldErr != nil && err.Error() == oldErr.Error():
		c.gap("its generated objects are not compared: %v", err)
	case err != nil:
		c.gap("its generated objects are not compared: after the change, %v", err)
	default:
		c.gap("its generated objects are not compared: before the change, %v", oldErr)
	}
	c.compareParts(p.before.ownParts(), p.after.ownParts())
}

func (c *comparison) note(format string, args ...any) {
	if note := c.sentence(fmt.Sprintf(format, args...)); !slices.Contains(c.Notes, note) {
		c.Notes = append(c.Notes, note)
	}
}

// gap notes something that could not be compared.
func (c *comparison) gap(format string, args ...any) {
	c.Complete = false
	c.note(format, args...)
}

func (c *comparison) create(kind, name string) {
	c.Changes = append(c.Changes, Change{Kind: kind, Name: placeholder.Restore(name), Effect: Created})
}

func (c *comparison) delete(kind, name string) {
	c.Changes = append(c.Changes, Change{Kind: kind, Name: placeholder.Restore(name), Effect: Deleted})
	if kind != "MachineHealthCheck" {
		c.Deletes = append(c.Deletes, Deletion{kind, placeholder.Restore(name)})
	}
}

// describe notes the class and the size of each part that has Machines. Of two with one name, the later counts.
func (c *comparison) describe(parts []*part) {
	c.Parts = map[string]Part{}
	for _, p := range parts {
		if p.partKind == "" || p.partKind == model.ClusterPart {
			continue
		}
		described, settings := Part{WorkerClass: placeholder.Restore(p.workerClass)}, p.objects[owner]
		if p.origin != topologyEntry {
			settings = manifest.Map(settings, manifest.P("spec"))
		}
		if replicas, isNumber := settings["replicas"].(int64); isNumber && !p.lacksReplicas {
			described.Machines = &replicas
		}
		c.Parts[placeholder.Restore(p.name)] = described
	}
}

func (c *comparison) compareParts(before, after []*part) {
	c.describe(slices.Concat(after, before))
	unmatched := map[partID][]*part{}
	for _, p := range before {
		unmatched[p.id()] = append(unmatched[p.id()], p)
	}
	for _, p := range after {
		gaps := p.gaps
		if old := unmatched[p.id()]; len(old) > 0 {
			c.comparePart(old[0], p)
			unmatched[p.id()], gaps = old[1:], slices.Concat(gaps, old[0].gaps)
		} else {
			c.create(p.kind(), p.name)
		}
		for _, gap := range gaps {
			c.gap("%s", gap)
		}
	}
	c.notePreflightChecks(before, after)
	for _, p := range before {
		if slices.Contains(unmatched[p.id()], p) {
			c.delete(p.kind(), p.name)
		}
	}
}

func (c *comparison) comparePart(before, after *part) {
	var verdicts []verdict
	waits := waitsForUpgrade(before, after)
	for _, role := range roles {
		old, current := before.objects[role], after.objects[role]
		kind := cmp.Or(manifest.String(current, kindPath), manifest.String(old, kindPath))
		if old == nil || current == nil {
			c.compareAbsent(before, after, role, kind)
			continue
		}
		if before.isV1Beta1[role] && after.isV1Beta1[role] {
			before.keyArgumentsByName(role)
			after.keyArgumentsByName(role)
		}
		fields := changedFields(nil, old, current)
		if fields == nil {
			continue
		}
		for _, field := range fields {
			v := judge(before, after, role, field.path)
			if waits && role != healthCheck {
				v = verdict{effect: Deferred}
			}
			verdicts = append(verdicts, v)
			change := Change{Kind: kind, Name: placeholder.Restore(after.name), Path: c.shownPath(field.path), Effect: v.effect}
			change.Before = c.shown(old, field.path, field.before)
			change.After = c.shown(current, field.path, field.after)
			c.Changes = append(c.Changes, change)
		}
	}
	if !waits {
		verdicts = append(verdicts, c.compareUnconverted(before, after)...)
	}
	if waits {
		c.note("%s %s keeps its version, and takes no other change, while %s", after.kind(), after.name, after.heldBy)
	} else if before.heldBy != "" && after.heldBy == "" {
		verdicts = append(verdicts, verdict{MayRoll, "the annotations that defer its upgrade", ifBehind})
	}
	if roll, ok := rollOf(after, verdicts); ok {
		roll.Reason = c.sentence(roll.Reason)
		c.Rolls = append(c.Rolls, roll)
	}
}

// compareUnconverted finds what v1beta2 cannot say, such as an empty section. A release without that version rolls for it too.
func (c *comparison) compareUnconverted(before, after *part) []verdict {
	const kind = "KubeadmConfigTemplate"
	name := placeholder.Restore(after.name)
	isShown := func(change Change) bool {
		return change.Kind == kind && change.Name == name && change.Effect.replacesMachines()
	}
	if old, current := before.unconvertedBootstrap, after.unconvertedBootstrap; old == "" || current == "" || old == current ||
		slices.ContainsFunc(c.Changes, isShown) {
		return nil
	}
	v := qualified(verdict{effect: Rolls, cause: "an empty or ignored field of the " + kind}, after)
	c.Changes = append(c.Changes, Change{Kind: kind, Name: name, Path: contract.TemplateSpec.String(), Effect: v.effect})
	return []verdict{v}
}

// compareAbsent deals with an object that a part lacks on one side or on both.
func (c *comparison) compareAbsent(before, after *part, r role, kind string) {
	had, has := before.objects[r] != nil, after.objects[r] != nil
	switch {
	case had == has:
	case r == healthCheck && has:
		c.create(kind, after.name)
	case r == healthCheck:
		c.delete(kind, after.name)
	case had && after.references[r] != (reference{}):
		c.gap("%s is not compared, since it is not in the workspace after the change", after.references[r])
	case has && before.references[r] != (reference{}):
		c.gap("%s is not compared, since it was not in the workspace before the change", before.references[r])
	case had && r == infrastructure && after.partKind == model.ClusterPart && !after.hasTopology:
		c.delete(kind, "")
	}
}
