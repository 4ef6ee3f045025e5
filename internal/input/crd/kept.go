package crd

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// A provider's CRDs are megabytes of YAML, of which a check needs one version of a few kinds. So each document is parsed once, and
// kept in the cache as a pack, named by the digest of its text. A cache that is damaged or cannot be written only costs time.

const (
	// keptFolder needs a new name whenever the same text would give another pack.
	keptFolder = "parsed-1"
	// smallDocument is the size below which parsing takes no longer than the cache does.
	smallDocument = 4 << 10
	keptFor       = 30 * 24 * time.Hour
)

// readKept is readDocument, through the cache.
func readKept(document string) (Bundle, []*DocumentError) {
	dir, err := CacheDir()
	if err != nil || len(document) < smallDocument {
		return readDocument(document)
	}
	path := filepath.Join(dir, keptFolder, fmt.Sprintf("%x", sha256.Sum256([]byte(document))))
	if content, err := os.ReadFile(path); err == nil && len(content) > crc32.Size {
		if pack := content[crc32.Size:]; binary.BigEndian.Uint32(content) == crc32.ChecksumIEEE(pack) {
			if bundle, err := Unpack("", bytes.NewReader(pack), int64(len(pack))); err == nil {
				return bundle, nil
			}
		}
	}
	bundle, failures := readDocument(document)
	if failures == nil {
		keep(path, bundle)
	}
	return bundle, failures
}

var trimOnce sync.Once

// keep writes a pack after its checksum, by which a reader tells one that is half written.
func keep(path string, bundle Bundle) {
	if os.MkdirAll(filepath.Dir(path), 0o755) != nil {
		return
	}
	trimOnce.Do(func() { trim(filepath.Dir(path)) })
	if pack, err := Pack(bundle); err == nil {
		_ = os.WriteFile(path, append(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(pack)), pack...), 0o644)
	}
}

// trim removes the old packs, since each edit of a CRD leaves one behind.
func trim(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
