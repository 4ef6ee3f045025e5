package crd

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"slices"
)

// A pack is a zip archive of index.json and two JSON schemas for each served version, so one version decodes alone.
const (
	packFormat = 1
	indexName  = "index.json"
)

type index struct {
	Format int `json:"format"`
	Bundle
}

func entryName(definition *Definition, version Version, descriptions bool) string {
	name := definition.Group + "_" + definition.Kind + "_" + version.Name
	if descriptions {
		return name + ".described.json"
	}
	return name + ".json"
}

// Pack encodes a bundle. The same bundle gives the same bytes.
func Pack(bundle Bundle) ([]byte, error) {
	bundle.Definitions = lastOfEachKind(bundle.Definitions)
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	add := func(name string, content []byte) error {
		entry, err := archive.Create(name)
		if err == nil {
			_, err = entry.Write(content)
		}
		return err
	}
	encoded, err := json.Marshal(index{packFormat, bundle})
	if err == nil {
		err = add(indexName, encoded)
	}
	if err == nil {
		err = bundle.eachSchema(add)
	}
	if err == nil {
		err = archive.Close()
	}
	return out.Bytes(), err
}

// eachSchema loads every schema, and passes it on with its name in a pack.
func (b *Bundle) eachSchema(use func(name string, content []byte) error) error {
	for _, definition := range b.Definitions {
		for _, version := range definition.Versions {
			for _, descriptions := range []bool{false, true} {
				content, err := version.Schema(descriptions)
				if err == nil {
					err = use(entryName(definition, version, descriptions), content)
				}
				if err != nil {
					return fmt.Errorf("%s: %s %s: %w", definition.Origin, definition.Kind, version.Name, err)
				}
			}
		}
	}
	return nil
}

// lastOfEachKind keeps the definitions that a catalog would use, since a zip archive cannot hold a name twice.
func lastOfEachKind(definitions []*Definition) (kept []*Definition) {
	for i, definition := range definitions {
		if !slices.ContainsFunc(definitions[i+1:], func(later *Definition) bool {
			return later.Group == definition.Group && later.Kind == definition.Kind
		}) {
			kept = append(kept, definition)
		}
	}
	return kept
}

// Unpack reads a pack's index.
func Unpack(origin string, pack io.ReaderAt, size int64) (Bundle, error) {
	archive, err := zip.NewReader(pack, size)
	if err != nil {
		return Bundle{}, err
	}
	encoded, err := fs.ReadFile(archive, indexName)
	if err != nil {
		return Bundle{}, err
	}
	var decoded index
	if err := json.Unmarshal(encoded, &decoded); err != nil {
		return Bundle{}, err
	}
	if decoded.Format != packFormat {
		return Bundle{}, fmt.Errorf("it has format %d, and this capi-ls reads format %d", decoded.Format, packFormat)
	}
	for _, definition := range decoded.Definitions {
		definition.Origin = origin
		for i, version := range definition.Versions {
			definition.Versions[i].Schema = func(descriptions bool) ([]byte, error) {
				return fs.ReadFile(archive, entryName(definition, version, descriptions))
			}
		}
	}
	return decoded.Bundle, nil
}

// Intact reports whether a pack has this release's format, and every schema in it matches its checksum.
func Intact(pack []byte) bool {
	bundle, err := Unpack("", bytes.NewReader(pack), int64(len(pack)))
	return err == nil && bundle.eachSchema(func(string, []byte) error { return nil }) == nil
}
