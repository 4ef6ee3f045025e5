package migrate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/migrate/reshape"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// chartLines lists the lines of charts and of their values that must change. An edit of a template cannot be proven for values that
// nobody has given yet, so its author makes it.
type chartLines struct {
	remarks []Remark
	listed  map[listedLine]bool
}

type listedLine struct {
	path   string
	offset int
	about  string
}

func linesToChange(units *build.Units, files []*workspace.File) []Remark {
	c := &chartLines{listed: map[listedLine]bool{}}
	for _, object := range units.AppliedFrom(files...) {
		if !object.Unit.IsRelease() {
			continue
		}
		if isOld(object) {
			c.addObject(object)
		}
		if object.Is("ClusterClass") {
			c.addClass(object)
		}
	}
	return c.remarks
}

// add lists a place once for each subject, however many objects and releases it serves.
func (c *chartLines) add(at build.Origin, about, advice string) {
	span := at.KeySpan()
	if line := (listedLine{at.File.Path, span.Start, about}); !c.listed[line] {
		if at.Note != "" {
			advice += " (" + at.Note + ")"
		}
		c.listed[line], c.remarks = true, append(c.remarks, Remark{at.File, span, placeholder.Restore(advice)})
	}
}

func (c *chartLines) addVersion(object *build.Object, path manifest.Path) {
	group, _ := manifest.SplitAPIVersion(manifest.String(object.Value, path))
	c.add(object.Origin(path), "", "write apiVersion: "+group+"/"+model.V1Beta2)
}

func (c *chartLines) addObject(object *build.Object) {
	c.addVersion(object, apiVersionPath)
	for _, move := range model.Moves(object.Kind) {
		for _, path := range manifest.Expand(object.Value, move.Old) {
			value, _ := manifest.Get(object.Value, path)
			if advice := adviceOn(object.Kind, path, move.Change, value); advice != "" {
				c.add(object.KeyOrigin(path), move.Old.Last(), advice)
			}
		}
		// These values may not switch the line on, and others will.
		for _, at := range object.TemplateLinesFor(move.Old) {
			if advice := adviceOn(object.Kind, move.Old, move.Change, nil); advice != "" {
				c.add(at, move.Old.Last(), advice)
			}
		}
	}
}

// adviceOn says what to write for a field that v1beta2 changes. value is nil if it is not known.
func adviceOn(kind string, path manifest.Path, change model.Change, value any) string {
	key, places := path.Last(), reshape.Places(kind, path)
	if places == nil {
		return "remove " + key + ", which v1beta2 does not have"
	}
	var steps []string
	parent, _ := model.ToV1Beta2(kind, path.Parent())
	switch place := places[0]; {
	case len(places) > 1:
		steps = []string{fmt.Sprintf("move %s to both %s and %s", key, place, places[1])}
	case !place.Parent().Equal(parent):
		steps = []string{fmt.Sprintf("move %s to %s", key, place)}
	case place.Last() != key:
		steps = []string{fmt.Sprintf("rename %s to %s", key, place.Last())}
	}
	if shape := newShape(change, value); shape != "" && steps == nil {
		steps = []string{"write " + key + " " + shape}
	} else if shape != "" {
		steps = append(steps, "write it "+shape)
	}
	return strings.Join(steps, ", and ")
}

func newShape(change model.Change, value any) string {
	switch change {
	case model.ToSeconds:
		if duration, err := time.ParseDuration(manifest.String(value, nil)); err == nil {
			return fmt.Sprintf("as a number of seconds (%d for %s)", int64(duration.Seconds()), value)
		}
		return "as a number of seconds"
	case model.ToArgs:
		return "as a list of name and value, in order of name"
	case model.ToGroupRef:
		if group, _ := manifest.SplitAPIVersion(manifest.String(value, apiVersionPath)); group != "" {
			return "with only kind, name and apiGroup: " + group
		}
		return "with only apiGroup, kind and name"
	case model.ToTemplateRef:
		return "with only apiVersion, kind and name"
	case model.Unchanged, model.Dropped:
	}
	return ""
}

// addClass lists a class's references to kubeadm templates, and the patches of those.
func (c *chartLines) addClass(object *build.Object) {
	class := model.ReadClass(object.Object)
	isOldSlot := func(slot *model.Slot) bool { return isOldType(slot.APIVersion, slot.Kind) }
	for _, slot := range class.Slots {
		if isOldSlot(slot) {
			c.addVersion(object, slot.Path.Child("apiVersion"))
		}
	}
	for _, patch := range class.Patches {
		for _, definition := range patch.Definitions {
			at := slices.IndexFunc(definition.Slots, isOldSlot)
			if at < 0 {
				continue
			}
			c.addVersion(object, definition.Path.Dot("selector.apiVersion"))
			for _, operation := range definition.Operations {
				if advice := adviceOnOperation(definition.Slots[at].Kind, operation.Target); advice != "" {
					c.add(object.KeyOrigin(operation.Path.Child("path")), "", advice)
				}
			}
		}
	}
}

func adviceOnOperation(kind string, target manifest.Path) string {
	place, move := model.ToV1Beta2(kind, target)
	switch {
	case place == nil:
		return "remove this operation, since v1beta2 has no such field"
	case move != nil && move.Change == model.ToArgs && len(target) > len(move.Old):
		return fmt.Sprintf("write path: %s/-, with the value as {name: %s, value: ...}", move.New.Pointer(), target.Last())
	case move != nil && move.Change != model.Unchanged:
		return fmt.Sprintf("write path: %s, with the value %s", place.Pointer(), newShape(move.Change, nil))
	case !place.Equal(target):
		return "write path: " + place.Pointer()
	case reshape.Reaches(kind, target):
		return "this operation's value may hold fields that v1beta2 changes; `capi-ls check` names them once the template is v1beta2"
	}
	return ""
}
