package crd

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/charset"
	"github.com/capi-ls/capi-ls/internal/base/parallel"
)

// IsManifestName reports whether a file's name says that it is YAML or JSON.
func IsManifestName(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

// MaxSize is the most that one file or download of CRDs may hold.
const MaxSize = 128 << 20

// Stream is the text of a file or a download.
type Stream struct{ Origin, Text string }

// NewStream reads a source to its end, or to MaxSize. Line ends and encodings are made uniform.
func NewStream(origin string, source io.Reader) (Stream, error) {
	data, err := charset.ReadAll(source, MaxSize+1)
	if err == nil && len(data) > MaxSize {
		err = ErrTooLarge
	}
	var content string
	if err == nil {
		content, err = charset.Decode(data)
	}
	if err != nil {
		return Stream{}, fmt.Errorf("%s: %w", origin, err)
	}
	return Stream{origin, strings.ReplaceAll(content, "\r\n", "\n")}, nil
}

// ErrTooLarge is the error for a source of more than MaxSize.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", MaxSize>>20)

// ReadPath reads the CRDs in a file, or in every manifest under a folder. Finding none is an error.
func ReadPath(root string) (Bundle, error) {
	streams, unreadable := Streams(root)
	if len(streams) == 0 && unreadable != nil {
		return Bundle{}, unreadable
	}
	bundle, err := ReadAll(root, streams)
	return bundle, errors.Join(unreadable, err)
}

// Streams returns the text of a file, or of every manifest under a folder in order of path.
func Streams(root string) ([]Stream, error) {
	if info, err := os.Stat(root); err != nil {
		return nil, err
	} else if info.IsDir() {
		root += string(filepath.Separator) // which makes the walk follow a link to a folder
	}
	var paths []string
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (path == root || IsManifestName(path) && !isDangling(path, entry)) {
			paths = append(paths, path)
		}
		return err
	})
	streams, unreadable := mapAll(paths, ReadFile)
	return slices.DeleteFunc(streams, func(s Stream) bool { return s.Origin == "" }), errors.Join(err, unreadable)
}

func isDangling(path string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return false
	}
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// ReadAll reads the CRDs in the streams of one source. Finding none is an error.
func ReadAll(source string, streams []Stream) (bundle Bundle, err error) {
	parts, err := mapAll(streams, func(s Stream) (Bundle, error) { return Read(s.Origin, s.Text) })
	for _, part := range parts {
		bundle.Add(part)
	}
	if err == nil && len(bundle.Definitions) == 0 {
		err = fmt.Errorf("%s holds no CustomResourceDefinition", source)
	}
	return bundle, err
}

// mapAll works in parallel, and goes on past a failure.
func mapAll[In, Out any](items []In, work func(In) (Out, error)) (values []Out, err error) {
	type result struct {
		value Out
		err   error
	}
	for _, r := range parallel.Map(items, func(item In) (r result) {
		r.value, r.err = work(item)
		return r
	}) {
		values, err = append(values, r.value), errors.Join(err, r.err)
	}
	return values, err
}

// ReadFile returns the text of one file.
func ReadFile(path string) (Stream, error) {
	file, err := os.Open(path)
	if err != nil {
		return Stream{}, err
	}
	defer func() { _ = file.Close() }()
	return NewStream(path, file)
}

// CacheDir returns the folder for packs: $CAPI_LS_CACHE, or capi-ls in the user's cache folder.
func CacheDir() (string, error) {
	if dir := os.Getenv("CAPI_LS_CACHE"); dir != "" {
		return dir, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder (CAPI_LS_CACHE names one): %w", err)
	}
	return filepath.Join(dir, "capi-ls"), nil
}
