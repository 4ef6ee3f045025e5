// Package workspace holds immutable snapshots of the files being checked and of their configuration, and loads them from disk.
//
// It knows nothing of builds, of references or of rules.
package workspace

import (
	"hash/maphash"
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// CoreGroup is the API group of Cluster API's core kinds.
const CoreGroup = contract.CoreGroup

// Stdin is the path of standard input.
const Stdin = "<stdin>"

// File is one text of the workspace. Only a file with Cluster API objects is parsed. Any other file that came from disk is held
// without its text, which Snapshot.Read fetches when a build asks for it.
type File struct {
	*manifest.File
	// Path is absolute, except for text that has no file.
	Path string
	// Err says why the file, or a CRD in it, could not be read.
	Err error
	// Content is what the file holds of Cluster API's. It has only Nested for a file that is not parsed.
	Content classify.Content
	// Tool names the program that must run the file, or render it, if its name says that it is no manifest.
	Tool string
	// EncryptedBy names the tool that has encrypted so much of the file that nobody can tell whether it concerns Cluster API.
	EncryptedBy string

	// parsed marks a file that holds Cluster API objects, or a broken document that was meant to be one.
	parsed   bool
	textHash uint64
	// withText reads a file again whose text was dropped. It is nil for a file that has its text.
	withText        func() *File
	crds            *foundCRDs
	withoutDefaults func() *File
	topics          Topic
	// gatesOn are the feature gates that the text switches on.
	gatesOn []string
	derived *sync.Map
	// otherGroups are the API groups in the text that may be a provider's own, and ours the part of the workspace's classifier that
	// is about them. references are the kinds that the file adds to that classifier.
	otherGroups []string
	ours        classify.Classifier
	references  []classify.Kind
}

// IsParsed reports whether the file holds Cluster API objects, or text that was meant to be one.
func (f *File) IsParsed() bool { return f.parsed }

// IsForeign reports whether the file can draw neither a finding nor a gap by itself.
func (f *File) IsForeign() bool {
	return !f.parsed && f.Err == nil && f.EncryptedBy == "" && f.Content.Nested == nil
}

// SameText reports whether two files were read from the same text, even if that text was dropped.
func (f *File) SameText(other *File) bool { return f.textHash == other.textHash }

var hashSeed = maphash.MakeSeed()

func (f *File) holds(content string) bool {
	return f.Err == nil && f.textHash == maphash.String(hashSeed, content)
}

func newFile(path, content string, values placeholder.Values) *File {
	file := unparsedFile(path, content)
	file.topics, file.otherGroups = topicsIn(content), classify.OtherGroups(content)
	if file.EncryptedBy = encryptedBy(content); file.EncryptedBy == gitCrypt {
		return file
	}
	parsed := file.classify(values)
	if parsed != nil && (slices.ContainsFunc(parsed.Documents, holdsCRD) || slices.ContainsFunc(parsed.Objects, isCRD)) {
		file.readCRDs()
	}
	return file
}

func unparsedFile(path, content string) *File {
	return &File{
		Path: path, File: manifest.Unparsed(content), textHash: maphash.String(hashSeed, content), derived: new(sync.Map),
		gatesOn: config.GatesOnIn(content),
	}
}

// newSource returns a file that a tool turns into manifests, or that applies some. It is only searched for them.
func newSource(path, content, tool string) *File {
	file := unparsedFile(path, content)
	file.Tool, file.Content.Nested = tool, classify.Classifier{}.Headers(content)
	return file
}

// classify sorts the text of a new file. It returns what was parsed on the way, which may be nil.
func (f *File) classify(values placeholder.Values) *manifest.File {
	content := f.ours.Sort(f.Text, values)
	if f.parsed, f.Content, f.withoutDefaults = content.ConcernsUs(), (classify.Content{Nested: content.Nested}), nil; !f.parsed {
		return content.Parsed
	}
	f.File, f.Content, f.references = content.Parsed, content, classify.Referenced(content.Ours)
	if slices.ContainsFunc(f.Expansion.Uses, isDefaulted) {
		f.withoutDefaults = sync.OnceValue(func() *File {
			reparsed := *f
			reparsed.derived, reparsed.File = new(sync.Map), f.Reparse(placeholder.Values{Set: values.Set, DistrustDefaults: true})
			reparsed.Content = f.ours.SortParsed(reparsed.File)
			return &reparsed
		})
	}
	return content.Parsed
}

// classifiedBy returns the file as a workspace's classifier sorts it, which is f itself unless it has objects in a provider's own group.
func (f *File) classifiedBy(ours classify.Classifier, values placeholder.Values) *File {
	if ours = ours.Within(f.otherGroups); slices.Equal(ours, f.ours) || f.Err != nil {
		return f
	}
	again := *f
	again.File, again.withText, again.derived, again.ours = manifest.Unparsed(f.WithText().Text), nil, new(sync.Map), ours
	if again.classify(values); again.parsed {
		again.topics |= APIVersions
	}
	return &again
}

// withoutText returns a file that was read from a source, less its text if that holds nothing of Cluster API's.
func (f *File) withoutText(source Source) *File {
	if f.parsed || f.Err != nil || f.Path == Stdin {
		return f
	}
	dropped := *f
	dropped.File = noText
	dropped.withText = sync.OnceValue(func() *File {
		content, err := source(dropped.Path)
		if err != nil {
			return unreadable(dropped.Path, err)
		}
		return &File{
			Path: dropped.Path, File: manifest.Unparsed(content), EncryptedBy: dropped.EncryptedBy, Tool: dropped.Tool,
			textHash: dropped.textHash, topics: dropped.topics, derived: new(sync.Map),
		}
	})
	return &dropped
}

var noText = manifest.Unparsed("")

func isDefaulted(use placeholder.Use) bool { return use.State == placeholder.Defaulted }

func holdsCRD(d *manifest.Document) bool { return d.Deferred }

func isCRD(o *manifest.Object) bool { return o.Kind == "CustomResourceDefinition" }

// ReadOutcome says whether the file's text could be had.
func (f *File) ReadOutcome() ledger.Outcome {
	switch {
	case f.Err != nil:
		return ledger.Skip(ledger.Unreadable, f.Err.Error(), "correct that, or exclude the file")
	case f.EncryptedBy != "":
		return ledger.Skip(ledger.Encrypted, f.EncryptedBy+" hides what kinds are in it",
			"decrypt it first, or exclude it if it holds nothing of Cluster API's")
	}
	return ledger.Judged("the file system")
}
