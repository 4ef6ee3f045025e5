package crd

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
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
	if err != nil {
		return nil, err
	}
	for _, definition := range bundle.Definitions {
		for _, version := range definition.Versions {
			for _, descriptions := range []bool{false, true} {
				content, err := version.Schema(descriptions)
				if err == nil {
					err = add(entryName(definition, version, descriptions), content)
				}
				if err != nil {
					return nil, fmt.Errorf("%s: %s %s: %w", definition.Origin, definition.Kind, version.Name, err)
				}
			}
		}
	}
	err = archive.Close()
	return out.Bytes(), err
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

// Intact reports whether every entry of a pack matches its checksum.
func Intact(pack []byte) bool {
	archive, err := zip.NewReader(bytes.NewReader(pack), int64(len(pack)))
	if err != nil {
		return false
	}
	for _, file := range archive.File {
		if _, err := fs.ReadFile(archive, file.Name); err != nil {
			return false
		}
	}
	return true
}
