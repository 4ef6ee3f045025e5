// Package workspace holds immutable snapshots of the files being checked and of their configuration, and loads them from disk.
//
// It knows nothing of builds, of references or of rules.
package workspace

import (
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// CoreGroup is the API group of Cluster API's core kinds, and the suffix of every provider's group.
const CoreGroup = "cluster.x-k8s.io"

// Stdin is the path of standard input.
const Stdin = "<stdin>"

// IsClusterAPIGroup reports whether a group belongs to Cluster API or to one of its providers.
func IsClusterAPIGroup(group string) bool {
	return group == CoreGroup || strings.HasSuffix(group, "."+CoreGroup) && group != "clusterctl."+CoreGroup
}

// File is one text of the workspace. Only a file with Cluster API objects is parsed. Any other file that came from disk is held
// without its text, which Snapshot.Read fetches when a build asks for it.
type File struct {
	*manifest.File
	// Path is absolute, except for text that has no file.
	Path string
	// Err says why the file, or a CRD in it, could not be read.
	Err error
	// HeaderSlips are the objects that a mistake keeps from being Cluster API's.
	HeaderSlips []HeaderSlip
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
	derived         *sync.Map
}

// IsParsed reports whether the file holds Cluster API objects, or text that was meant to be one.
func (f *File) IsParsed() bool { return f.parsed }

// ClusterAPIObjects returns the objects in the file that belong to Cluster API or to a provider.
func (f *File) ClusterAPIObjects() []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(f.Objects), func(o *manifest.Object) bool { return !isClusterAPIObject(o) })
}

// SameText reports whether two files were read from the same text, even if that text was dropped.
func (f *File) SameText(other *File) bool { return f.textHash == other.textHash }

var hashSeed = maphash.MakeSeed()

func (f *File) holds(content string) bool {
	return f.Err == nil && f.textHash == maphash.String(hashSeed, content)
}

// newFile parses only what concerns Cluster API, so that other YAML costs one search and draws no finding.
func newFile(path, content string, values placeholder.Values) *File {
	file := &File{Path: path, File: manifest.Unparsed(content), textHash: maphash.String(hashSeed, content)}
	file.topics, file.derived = topicsIn(content), new(sync.Map)
	if file.EncryptedBy = encryptedBy(content); file.EncryptedBy == gitCrypt || !mayConcernClusterAPI(content) {
		return file
	}
	parsed := manifest.Parse(content, values)
	if slices.ContainsFunc(parsed.Documents, holdsCRD) || slices.ContainsFunc(parsed.Objects, isCRD) {
		file.readCRDs()
	}
	file.HeaderSlips = headerSlips(parsed)
	tooLarge := len(content) > manifest.MaxFileSize && strings.Contains(content, CoreGroup)
	if !tooLarge && !slices.ContainsFunc(parsed.Objects, isClusterAPIObject) && file.HeaderSlips == nil && !hasUnreadObject(parsed) {
		return file
	}
	file.File, file.parsed = parsed, true
	if slices.ContainsFunc(parsed.Expansion.Uses, isDefaulted) {
		file.withoutDefaults = sync.OnceValue(func() *File {
			reparsed := *file
			reparsed.derived = new(sync.Map)
			reparsed.File = parsed.Reparse(placeholder.Values{Set: values.Set, DistrustDefaults: true})
			return &reparsed
		})
	}
	return file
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
			Path: dropped.Path, File: manifest.Unparsed(content), EncryptedBy: dropped.EncryptedBy,
			textHash: dropped.textHash, topics: dropped.topics, derived: new(sync.Map),
		}
	})
	return &dropped
}

var noText = manifest.Unparsed("")

func isClusterAPIObject(o *manifest.Object) bool { return IsClusterAPIGroup(o.Group()) }

func isDefaulted(use placeholder.Use) bool { return use.State == placeholder.Defaulted }

var (
	// declaresGroup recognises a Cluster API object in a document that does not parse, and listsGroup one in a List.
	declaresGroup = regexp.MustCompile(`(?mi)^\x{FEFF}?[ \t{\x{A0}]{0,4}` + groupLine)
	listsGroup    = regexp.MustCompile(`(?mi)^[ \t]*[-{]?[ \t]*` + groupLine)
	listKind      = regexp.MustCompile(`(?m)^[ \t]{0,4}"?items"?:`)
)

const groupLine = `"?apiVersion"?[ \x{A0}]?:?[ \t\x{A0}]*["']?([a-z0-9.]+\.)?cluster\.x-k8s\.io/`

// hasUnreadObject reports whether a file names one of Cluster API's groups where no object could be read.
func hasUnreadObject(file *manifest.File) bool {
	return declaresGroup.MatchString(file.Text) ||
		file.Problems != nil && listKind.MatchString(file.Text) && listsGroup.MatchString(file.Text)
}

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
