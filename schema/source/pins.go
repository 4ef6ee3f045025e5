package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/capi-ls/capi-ls/internal/base/atomicfile"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

var providersPath = manifest.P("providers")

// pinFile is a configuration file, which may not exist yet, as far as its providers go.
type pinFile struct {
	path, text string
	exists     bool
	settings   *config.Config
	providers  []config.Provider
}

func findPinFile(dir string) (*pinFile, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if path := config.Find(dir); path != "" {
		return readPinFile(path)
	}
	return readPinFile(filepath.Join(dir, config.FileName))
}

func readPinFile(path string) (*pinFile, error) {
	content, err := workspace.Disk{Boundary: config.BoundaryOf(path)}.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s cannot be read: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	file := &pinFile{path: path, exists: err == nil}
	return file, file.parse(content)
}

// parse fails on the mistakes that leave the pins in doubt. Others, such as a missing variable file, are for `check` to report.
func (f *pinFile) parse(content string) error {
	f.text, f.settings = content, config.Parse(f.path, content, nil)
	f.providers = f.settings.Providers
	if documents := f.settings.Source.Documents; len(documents) == 1 && len(f.settings.Source.Problems) == 0 &&
		f.settings.Version == config.FormatVersion {
		at := documents[0].Locate(providersPath)
		f.settings.Problems = slices.DeleteFunc(f.settings.Problems, func(problem config.Problem) bool {
			return !at.Found || !text.Span{Start: at.Key.Span.Start, End: at.Node.Span.End}.Covers(problem.Span)
		})
	}
	return f.settings.Err()
}

func (f *pinFile) describe(provider config.Provider) Pin {
	pin := Pin{
		Name: provider.Name, Version: provider.Version, Source: withoutSecrets(provider.Source), Digest: provider.Digest, Config: f.path,
	}
	if bundle, err := crd.Stored(provider.Name, provider.Digest); err == nil && crd.IsStored(provider.Digest) {
		pin.Kinds = len(bundle.Definitions)
	} else {
		pin.Kinds = schema.KindsBuiltIn(provider)
	}
	return pin
}

// update changes the file as it is now, since a download may have outlasted an edit or another process's pin.
func (f *pinFile) update(ctx context.Context, change func(*pinFile) error) error {
	defer lock(ctx)()
	if err := context.Cause(ctx); err != nil {
		return err
	}
	current, err := readPinFile(f.path)
	if err != nil {
		return err
	}
	before := current.text
	if err := change(current); err != nil || current.text == before {
		return err
	}
	edit := atomicfile.Change{Path: f.path, Before: before, After: current.text}
	edit.Creates = !current.exists
	return atomicfile.RewriteAll(config.BoundaryOf(f.path).CheckWrite, []atomicfile.Change{edit})
}

// lock makes the processes that share a cache take turns. Without a cache that can be written there is no lock,
// and atomicfile's check for a changed file is the only guard.
func lock(ctx context.Context) (unlock func()) {
	dir, err := crd.CacheDir()
	if err != nil {
		return func() {}
	}
	file := flock.New(filepath.Join(dir, "pins.lock"))
	_, _ = file.TryLockContext(ctx, 10*time.Millisecond)
	return func() { _ = file.Close() }
}

func pinFields(provider config.Provider) manifest.Fields {
	return manifest.Fields{
		{Key: "name", Value: provider.Name}, {Key: "version", Value: provider.Version},
		{Key: "source", Value: provider.Source}, {Key: "digest", Value: provider.Digest},
	}
}

// set adds a pin, or changes the fields of the one with its name.
func (f *pinFile) set(provider config.Provider) error {
	if err := f.parse(config.WithVersion(f.text)); err != nil {
		return err
	}
	wanted, i := slices.Clone(f.providers), indexOf(f.providers, provider.Name)
	if i < 0 {
		fields := slices.DeleteFunc(pinFields(provider), func(field manifest.Field) bool { return field.Value == "" })
		f.apply(yamledit.Append(f.object(), providersPath, fields))
		return f.confirm(append(wanted, provider))
	}
	old := pinFields(wanted[i])
	for n, field := range pinFields(provider) {
		object, path := f.object(), providersPath.Index(i).Child(field.Key)
		switch {
		case field == old[n]:
		case field.Value == "":
			f.apply(yamledit.Remove(object, path))
		case object.Locate(path).Found:
			f.apply(yamledit.Replace(object, path, field.Value))
		default:
			f.apply(yamledit.Insert(object, path.Parent(), manifest.Fields{field}))
		}
	}
	wanted[i] = provider
	return f.confirm(wanted)
}

func (f *pinFile) remove(name string) error {
	i := indexOf(f.providers, name)
	if i < 0 {
		var names []string
		for _, provider := range f.providers {
			names = append(names, provider.Name)
		}
		if names == nil {
			return fmt.Errorf("%q is not pinned, nor is anything else", name)
		}
		return fmt.Errorf("%q is not pinned; %s pins %s", name, f.path, strings.Join(names, ", "))
	}
	wanted := slices.Delete(slices.Clone(f.providers), i, i+1)
	f.apply(yamledit.Remove(f.object(), providersPath.Index(i)))
	return f.confirm(wanted)
}

func (f *pinFile) object() *manifest.Object {
	document := f.settings.Source.Documents[0]
	return &manifest.Object{Document: document, Value: manifest.Map(document.Value, nil)}
}

// apply keeps the text as it is if the edits would break it, which confirm then notices.
func (f *pinFile) apply(edits []text.Edit) {
	edited := *f
	if content, err := text.Apply(f.text, edits); err == nil && edited.parse(content) == nil {
		*f = edited
	}
}

func (f *pinFile) confirm(wanted []config.Provider) error {
	if !slices.Equal(f.providers, wanted) {
		return fmt.Errorf("%s was not changed: its providers cannot be edited safely; write them as a plain list, without anchors or "+
			"placeholders", f.path)
	}
	return nil
}
