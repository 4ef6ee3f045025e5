package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

func isOldType(apiVersion, kind string) bool {
	group, version := manifest.SplitAPIVersion(apiVersion)
	return (version == model.V1Beta1 || strings.HasPrefix(version, "v1alpha") || placeholder.IsUnknown(version)) &&
		model.IsUpstream(group, kind)
}

func isOld(object *build.Object) bool { return isOldType(object.APIVersion, object.Kind) }

// oldSlots returns a class's references to kubeadm templates at v1beta1.
func (m *migration) oldSlots(object *build.Object) []*model.Slot {
	if !object.Is("ClusterClass") {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.Written(object).Slots), func(slot *model.Slot) bool {
		return !isOldType(slot.APIVersion, slot.Kind)
	})
}

func (m *migration) needsMigration(object *build.Object) bool {
	return isOld(object) || len(m.oldSlots(object)) > 0
}

// isPending reports whether a file holds something to migrate, readable or not.
func (m *migration) isPending(file *workspace.File) bool {
	edits, leftovers := m.editsOf(file)
	return slices.ContainsFunc(m.ObjectsIn(file), m.needsMigration) || m.unreadable(file) != nil || len(edits)+len(leftovers) > 0
}

var (
	writtenVersion = regexp.MustCompile(`(?m)^[ \t{]{0,2}"?apiVersion"?:[ \t]*["']?([a-z.]*cluster\.x-k8s\.io/\w+)`)
	writtenKind    = regexp.MustCompile(`(?m)^[ \t{]{0,2}"?kind"?:[ \t]*["']?(\w+)`)
)

// unreadable returns the places where a file may hold an old object that cannot be parsed.
func (m *migration) unreadable(file *workspace.File) (leftovers []Remark) {
	if file.Err != nil {
		return []Remark{{File: file, Message: fmt.Sprintf("the file cannot be read: %v", file.Err)}}
	}
	unit := m.Plain(file)
	if unit.Templating != "" && !unit.Outcome.IsChecked() { // the lines of a template that is rendered are listed one by one
		for _, span := range manifest.Split(file.Text) {
			document := span.In(file.Text)
			version, kind := writtenVersion.FindStringSubmatchIndex(document), writtenKind.FindStringSubmatch(document)
			if version != nil && kind != nil && isOldType(document[version[2]:version[3]], kind[1]) {
				return []Remark{{file, text.Span{Start: span.Start + version[2], End: span.Start + version[3]},
					fmt.Sprintf("this is a %s template, not YAML; migrate what it renders, and carry the difference back",
						unit.Templating)}}
			}
		}
	}
	for _, problem := range unit.Problems() {
		broken := problem.Document == nil || problem.Document.Value == nil &&
			(slices.ContainsFunc(unit.Objects, isOld) ||
				strings.Contains(problem.Document.Span.In(file.Text), workspace.CoreGroup+"/"+model.V1Beta1))
		if broken {
			leftovers = append(leftovers, Remark{
				file, problem.Span, "a document cannot be read; correct that first, as `capi-ls check` explains",
			})
		}
	}
	return leftovers
}

// link ties an object to a file that cannot be in another version.
type link struct {
	from *build.Object
	to   *workspace.File
}

// links returns each file's ties: a class's to its kubeadm templates, and an object's to its kustomize patches.
func (m *migration) links() map[*workspace.File][]link {
	links := map[*workspace.File][]link{}
	tie := func(a, b *build.Object) {
		// A file that is not parsed has a second value, with its text.
		if from, to := m.Find(a.File.Path), m.Find(b.File.Path); from != to && m.needsMigration(a) && m.needsMigration(b) {
			links[from], links[to] = append(links[from], link{a, to}), append(links[to], link{b, from})
		}
	}
	for _, object := range m.Objects() {
		for _, slot := range m.oldSlots(object) {
			if template := m.Resolve(object.Unit, slot.Referent).Object; template != nil {
				tie(object, template)
			}
		}
	}
	for _, a := range slices.Concat(slices.Collect(maps.Values(m.overlays().byBase))...) {
		if body := a.Body()(nil); a.File() != nil {
			tie(a.base, m.Plain(body.File).Adopt(body.Written))
		}
	}
	for _, edits := range m.overlayEdits() {
		for _, pair := range edits.ties {
			tie(pair[0], pair[1])
		}
	}
	for _, some := range links {
		slices.SortStableFunc(some, func(a, b link) int {
			return cmp.Or(strings.Compare(a.to.Path, b.to.Path), a.from.Document.Span.Start-b.from.Document.Span.Start)
		})
	}
	return links
}

// withLinked returns some files and all that are tied to them, in order of path.
func (m *migration) withLinked(files []*workspace.File) []*workspace.File {
	links, found := m.links(), map[*workspace.File]bool{}
	for queue := slices.Clone(files); len(queue) > 0; queue = queue[1:] {
		if file := queue[0]; !found[file] {
			found[file] = true
			for _, link := range links[file] {
				queue = append(queue, link.to)
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b *workspace.File) int { return strings.Compare(a.Path, b.Path) })
}
