package crd

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/capi-ls/capi-ls/internal/base/atomicfile"
)

var digestPattern = regexp.MustCompile(`^sha256:([0-9a-f]{64})$`)

// storedPath names a pack by the digest of what it was made from, so workspaces and processes share it safely.
func storedPath(digest string) (string, error) {
	match := digestPattern.FindStringSubmatch(digest)
	if match == nil {
		return "", fmt.Errorf("%q is not a SHA-256 digest", digest)
	}
	dir, err := CacheDir()
	return filepath.Join(dir, "schemas", match[1]+".zip"), err
}

// Store puts a bundle in the cache.
func Store(digest string, bundle Bundle) error {
	path, err := storedPath(digest)
	if err != nil {
		return err
	}
	pack, err := Pack(bundle)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(path, pack); err != nil {
		return fmt.Errorf("the cache cannot be written (CAPI_LS_CACHE names another folder): %w", err)
	}
	return nil
}

// Stored returns a bundle from the cache.
func Stored(origin, digest string) (Bundle, error) {
	pack, err := readStored(digest)
	if err != nil {
		return Bundle{}, err
	}
	return Unpack(origin, bytes.NewReader(pack), int64(len(pack)))
}

// IsStored reports whether the cache holds an undamaged pack.
func IsStored(digest string) bool {
	pack, err := readStored(digest)
	return err == nil && Intact(pack)
}

func readStored(digest string) ([]byte, error) {
	path, err := storedPath(digest)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}
