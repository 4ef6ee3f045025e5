package kustomize

import (
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// Plain is how a deployer takes the files of a folder as they are, without Kustomize.
type Plain struct {
	// Takes is asked about each file, by its path in the folder with slashes.
	Takes func(name string) bool
	// SkipMark leaves out a file that holds it.
	SkipMark string
	// Always passes over the folder's kustomization too.
	Always bool
}

func (l *loader) loadPlain(edits *Edits) *Tree {
	in := &layer{dir: l.tree.Dir, first: 1}
	l.tree.top, l.tree.isPlain = in, true
	for _, file := range l.filesUnder(in.dir) {
		// The text of another project's file is not read again just for the mark.
		matters := file.IsParsed() || file.Mentions(workspace.GitOps|workspace.Releases)
		switch name := filepath.ToSlash(file.Path[len(in.dir)+1:]); {
		case !edits.Plain.Takes(name) || matters && strings.Contains(file.WithText().Text, edits.Plain.SkipMark):
		case file.EncryptedBy != "":
			l.noteGap(in)
		case file.Tool != "":
			l.tree.Programs = append(l.tree.Programs, file)
			l.noteGap(in)
		default:
			l.tree.Resources = append(l.tree.Resources, file)
			l.add(in, &step{stage: resourceStage, at: origin.InFile(file), file: file})
		}
	}
	in.last = len(l.tree.steps)
	return l.tree
}

// takeAsWritten returns the objects of a plain folder. Of two with one name, the last wins.
func (b *Build) takeAsWritten() (resources []*Resource) {
	places := map[[4]string]int{}
	for _, s := range b.steps {
		for _, written := range workspace.Derive(s.file, convertAll) {
			r := *written
			r.from = s
			id := [4]string{r.Group(), r.Kind, r.Namespace, r.Name}
			if place, isTaken := places[id]; isTaken {
				resources[place] = &r
			} else {
				places[id], resources = len(resources), append(resources, &r)
			}
		}
	}
	return resources
}

func convertAll(file *workspace.File) (resources []*Resource) {
	for _, source := range resourcesIn(file).sources {
		read, _ := factory().RNodesFromBytes([]byte(source.text)) // it was printed from a node
		for _, node := range read {
			if r, err := convert(&resource.Resource{RNode: *node}, false); err == nil {
				r.Source, resources = source, append(resources, r)
			}
		}
	}
	return resources
}

// Over returns the tree that applies some edits in turn to the objects that a tool has printed, as Flux's post-renderers do.
// Their patches must all be inline.
func Over(printed *workspace.File, edits []*Edits) *Tree {
	l, in := &loader{tree: &Tree{size: &size{}}}, &layer{first: 1, at: origin.InFile(printed)}
	l.add(in, &step{stage: resourceStage, at: edits[0].At, file: printed})
	for _, each := range edits {
		l.loadTransformers(in, &kustomization{}, each)
	}
	l.tree.top, in.last = in, len(l.tree.steps)
	return l.tree
}
