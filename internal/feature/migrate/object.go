package migrate

import (
	"errors"
	"slices"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/migrate/reshape"
	"github.com/capi-ls/capi-ls/internal/input/boundary"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

var (
	apiVersionPath = manifest.Path{"apiVersion"}
	specPath       = manifest.Path{"spec"}
	statusPath     = manifest.Path{"status"}
	// savedPath is where a cluster keeps, on an object served as v1beta1, the fields that only v1beta2 has.
	savedPath = manifest.Path{"metadata", "annotations", admission.ConversionAnnotation}
)

// rewrite is the outcome for one file, before the proof.
type rewrite struct {
	text             string
	leftovers, notes []Remark
}

func (m *migration) rewriteFile(file *workspace.File) (r rewrite) {
	if r.leftovers = m.unreadable(file); r.leftovers != nil {
		return r
	}
	if err := m.Boundary.CheckWrite(file.Path); errors.Is(err, boundary.ErrInSubmodule) {
		r.leftovers = []Remark{{File: file, Message: err.Error() + "; name it, or migrate it there"}}
		return r
	}
	var edits []text.Edit
	edits, r.leftovers = m.editsOf(file)
	pending := map[*manifest.Document][]*build.Object{}
	for _, object := range m.ObjectsIn(file) {
		if m.needsMigration(object) {
			pending[object.Document] = append(pending[object.Document], object)
		}
	}
	for _, document := range file.Documents {
		objects := pending[document]
		if len(objects) == 0 {
			continue
		}
		if i := slices.IndexFunc(file.Problems, func(p manifest.Problem) bool { return p.Document == document }); i >= 0 {
			r.leftovers = append(r.leftovers, Remark{file, file.Problems[i].Span, file.Problems[i].Message + "; correct that first"})
			continue
		}
		if loose := m.unsafeLooseLines(objects[0]); loose != nil {
			r.leftovers = append(r.leftovers, loose...)
			continue
		}
		d, err := yamledit.Read(document)
		if err != nil {
			r.leftovers = append(r.leftovers, remarkAt(objects[0], apiVersionPath,
				"%v; write each key, and each placeholder's key, in the usual form `key: value`", err))
			continue
		}
		for _, object := range objects {
			notes, obstacles := m.rewriteObject(object, d.Of(object.Locate(nil).Node))
			r.notes = append(r.notes, notes...)
			for _, obstacle := range obstacles {
				r.leftovers = append(r.leftovers, remarkAt(object, obstacle.Path, "%s", obstacle.Advice))
			}
		}
		edits = append(edits, d.Edit())
	}
	r.text, _ = text.Apply(file.WithText().Text, edits) // each edit lies in a document or an entry of its own
	return r
}

// newVersion returns the v1beta2 of one of Cluster API's own kinds, or nil if the CRDs in force lack it.
func (m *migration) newVersion(group, kind string) *schema.Version {
	return m.Catalog().Version(group+"/"+model.V1Beta2, kind)
}

func (m *migration) rewriteObject(object *build.Object, root *yamledit.Node) (notes []Remark, obstacles []*reshape.Obstacle) {
	if obstacles = m.unconvertible(object); obstacles != nil {
		return nil, obstacles
	}
	if obstacles = m.overlayObstacles(object); obstacles != nil {
		return nil, obstacles
	}
	if isOld(object) {
		fields, obstacle := m.convert(object, root)
		if obstacle != nil {
			return nil, append(obstacles, obstacle)
		}
		notes = losses(object, fields)
	}
	if len(m.oldSlots(object)) == 0 {
		return notes, nil
	}
	patchNotes, obstacles := m.rewriteClass(object, root)
	return append(notes, patchNotes...), obstacles
}

// losses returns a note for each value that an object loses.
func losses(object *build.Object, fields []reshape.Field) (notes []Remark) {
	for _, field := range fields {
		if field.Change == model.Dropped && !reshape.IsZero(field.Value) && field.Old.Last() != "apiVersion" && field.Old.Last() != "kind" {
			notes = append(notes, remarkAt(object, field.Old, "%s is removed: v1beta2 does not have it", field.Old.Last()))
		}
	}
	if len(manifest.Map(object.Value, statusPath)) > 0 {
		notes = append(notes, remarkAt(object, statusPath, "status is removed: it has another shape in v1beta2, and a cluster ignores it"))
	}
	return notes
}

// unconvertible returns the faults that leave open what an object is meant to be.
func (m *migration) unconvertible(object *build.Object) (obstacles []*reshape.Obstacle) {
	admitted := m.Admit(object)
	switch {
	case len(object.File.Expansion.UsesIn(object.Locate(apiVersionPath).Node.Span)) > 0:
		return append(obstacles, reshape.Obstaclef(apiVersionPath, "its apiVersion comes from a placeholder; write it out"))
	case admitted.Result == nil:
		return append(obstacles, reshape.Obstaclef(apiVersionPath,
			"%s is not served, so nothing can convert it; move the object to v1beta1 first", object.APIVersion))
	case m.newVersion(object.Group(), object.Kind) == nil:
		return append(obstacles, reshape.Obstaclef(apiVersionPath,
			"the CRD in use for %s has no v1beta2; use the CRDs of Cluster API v1.11 or later", object.Kind))
	}
	for _, fault := range admitted.Faults() {
		if fault.LosesData() && !fault.IsMissing() {
			obstacles = append(obstacles, reshape.Obstaclef(fault.Path,
				"%s; correct that first, as `capi-ls check` explains", describe(fault)))
		}
	}
	return obstacles
}

func describe(fault admission.Fault) string {
	switch {
	case fault.Stage == admission.UnknownField:
		return fault.Path.String() + " is not a known field"
	case fault.IsMissing():
		return fault.Path.String() + " is required"
	case fault.IsEmpty():
		return fault.Path.String() + " must not be empty"
	}
	if predicate, ok := fault.Predicate(); ok {
		return fault.Path.String() + " " + predicate
	}
	return fault.Path.String() + ": " + fault.Text
}

// convert gives an object its v1beta2 shape.
func (m *migration) convert(object *build.Object, root *yamledit.Node) ([]reshape.Field, *reshape.Obstacle) {
	version := m.newVersion(object.Group(), object.Kind)
	// A patch with a target may have any apiVersion, or none.
	if written := root.At(apiVersionPath); written != nil && isOldType(manifest.String(written.Value(), nil), object.Kind) {
		written.Set(version.APIVersion())
	}
	fields, obstacle := reshape.Move(object.Kind, root)
	if obstacle != nil {
		return nil, obstacle
	}
	if status := root.Find(statusPath); status != nil {
		status.Remove()
	}
	if object.Fragment {
		for _, field := range fields {
			if field.Change == model.ToArgs && field.Value != nil && obstacle == nil {
				obstacle = m.inheritArgs(object, root, field)
			}
		}
		reshape.SortArgs(fields)
		reshape.Prune(root, version.Schema(), nil, nil)
		return fields, obstacle
	}
	reshape.SortArgs(fields)
	converted, err := m.Admit(object).Result.Served(version)
	if err != nil {
		return nil, reshape.Obstaclef(nil, "Cluster API cannot convert it: %v", err)
	}
	if spec := root.At(specPath); spec != nil {
		reshape.Prune(spec, shape.At(version.Schema(), specPath), specPath, func(path manifest.Path) bool {
			return !manifest.Has(converted, path)
		})
	}
	if saved := root.Find(savedPath); saved != nil {
		if saved.Remove(); len(root.At(savedPath.Parent()).Children) == 0 {
			root.Find(savedPath.Parent()).Remove()
		}
		restoreSaved(root, converted, specPath)
	}
	reshape.Complete(object.Kind, root, nil)
	return fields, nil
}

// newShape returns an object's tree in v1beta2, to copy from, or nil if it cannot be migrated.
func (m *migration) newShape(object *build.Object) *yamledit.Node {
	d, err := yamledit.Read(object.Document)
	if err != nil || m.unconvertible(object) != nil {
		return nil
	}
	root := d.Of(object.Locate(nil).Node)
	if isOld(object) {
		if _, obstacle := m.convert(object, root); obstacle != nil {
			return nil
		}
	}
	return root
}

// restoreSaved writes out the fields that conversion takes from the annotation at savedPath.
func restoreSaved(root *yamledit.Node, converted map[string]any, path manifest.Path) {
	for _, key := range manifest.Keys(manifest.Map(converted, path)) {
		value, _ := manifest.Get(converted, path.Child(key))
		if manifest.Has(root.Value(), path.Child(key)) {
			restoreSaved(root, converted, path.Child(key))
		} else if !reshape.IsEmpty(value) {
			root.Make(path).Append(key, yamledit.New(value))
		}
	}
}
