package apply

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// SideEffects returns a problem for each Cluster that is deleted by a change to something else, on the line of that change.
func (c *Change) SideEffects() (problems []origin.Problem) {
	var described map[string][]*build.Object
	for _, old := range c.Before.OfKind(workspace.CoreGroup, "Cluster") {
		fate := c.objects[old]
		if fate.Effect != Deleted || fate.Why == "" {
			continue
		}
		if described == nil {
			described = c.describedClusters()
		}
		if fate.at == nil {
			still := slices.IndexFunc(described[old.Name], func(o *build.Object) bool { return build.SameNamespace(o.Namespace, old.Namespace) })
			if still < 0 {
				continue // its author has removed it
			}
			fate.at = new(c.cause(old, described[old.Name][still]))
		}
		message := fmt.Sprintf("this change deletes Cluster %q and its Machines, since %s", placeholder.Restore(old.Name), fate.Why)
		problems = append(problems, origin.Problem{Kind: origin.Deletes, At: *fate.at, Message: message})
	}
	return problems
}

// describedClusters returns those that the later side's files describe, by name, less the ones that were there before.
func (c *Change) describedClusters() map[string][]*build.Object {
	byName := map[string][]*build.Object{}
	for _, cluster := range c.written.OfKind(workspace.CoreGroup, "Cluster") {
		if old := c.Before.Object(cluster.ID()); !cluster.Unit.IsExample() && (old == nil || c.objects[old].Effect == Deleted) {
			byName[cluster.Name] = append(byName[cluster.Name], cluster)
		}
	}
	return byName
}

// cause returns the changed line that keeps a Cluster from its deployer: in the nearest file that says what is applied.
func (c *Change) cause(old, still *build.Object) origin.Origin {
	var names []string
	for a := c.Before.Graph().OwnerOf(old.Unit); a != nil; a = a.Parent {
		names = append(names, filepath.Base(a.File().Path), filepath.Base(filepath.Dir(a.File().Path)))
	}
	names = append(names, filepath.Base(old.File.Path), filepath.Base(filepath.Dir(old.File.Path)))
	for a := c.Before.Graph().OwnerOf(old.Unit); a != nil; a = a.Parent {
		files := a.Files()
		if next := c.next[a]; next != nil {
			files = slices.Concat(files, next.Files())
		}
		for _, file := range files {
			was, is := c.Before.Read(file.Path), c.After.Read(file.Path)
			if is != nil && (was == nil || !was.SameText(is)) {
				return origin.AtSpan(is, changedLine(was, is.Text, names))(nil)
			}
		}
	}
	if owner := c.written.Graph().OwnerOf(still.Unit); owner != nil {
		return owner.At.At("metadata", "name")
	}
	return still.Origin(manifest.P("metadata.name"))
}

// changedLine returns where a line with one of some names has gone from a text, or else the first line that differs. was may be nil.
func changedLine(was *workspace.File, is string, names []string) text.Span {
	var before []string
	if was != nil {
		before = slices.Collect(strings.Lines(was.Text))
	}
	after, offsets, start := slices.Collect(strings.Lines(is)), map[string]int{}, 0
	first := -1
	for i, line := range after {
		if first < 0 && (i >= len(before) || strings.TrimSpace(before[i]) != strings.TrimSpace(line)) {
			first = start
		}
		start += len(line)
		offsets[strings.TrimSpace(line)] = start
	}
	next := 0
	for _, line := range before {
		if end, stays := offsets[strings.TrimSpace(line)]; stays {
			next = end
		} else if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(line, name) }) {
			first = next
			break
		}
	}
	if first < 0 || strings.TrimSpace(is[first:]) == "" { // the end of the text has gone
		first = text.LineStart(is, max(len(strings.TrimRight(is, " \t\r\n"))-1, 0))
	}
	return text.Span{Start: first, End: len(is)}
}
