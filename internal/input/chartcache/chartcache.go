// Package chartcache keeps the Helm charts that `capi-ls fetch` has downloaded, each under the digest of its archive.
//
// It never uses the network, and does not look into an archive.
package chartcache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/atomicfile"
	"github.com/capi-ls/capi-ls/internal/input/crd"
)

// formatFolder holds version 1 of the layout: archives/DIGEST.tgz, and references/CHART/VERSION with the digest of each Reference.
// CHART and VERSION are digests too, since any character may be in them.
const formatFolder = "charts/v1"

// Reference names a chart in a Helm repository, or in an OCI registry if Repository starts with oci://.
type Reference struct {
	Repository, Name string
	// Version may be a range, or for a registry a digest.
	Version string
}

// credentials are a URL's user and password, and its query, which may hold a token.
var credentials = regexp.MustCompile(`(://)[^/\s]*@|\?[^\s"]*`)

// WithoutCredentials returns a text with the secret parts of its URLs taken out.
func WithoutCredentials(text string) string { return credentials.ReplaceAllString(text, "$1") }

func (r Reference) String() string {
	return fmt.Sprintf("%s from %s", strings.TrimSpace(r.Name+" "+r.Version), WithoutCredentials(r.Repository))
}

// Digest returns the SHA-256 of an archive in hexadecimal, as a repository's index has it.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func pathOf(parts ...string) (string, error) {
	dir, err := crd.CacheDir()
	return filepath.Join(dir, filepath.FromSlash(formatFolder), filepath.Join(parts...)), err
}

func (r Reference) path() (string, error) {
	return pathOf("references", Digest([]byte(strings.TrimRight(r.Repository, "/")+"\n"+r.Name)), Digest([]byte(r.Version)))
}

// Store puts a chart's archive in the cache, and returns its digest.
func Store(r Reference, archive []byte) (string, error) {
	digest := Digest(archive)
	archivePath, err := pathOf("archives", digest+".tgz")
	if err != nil {
		return "", err
	}
	referencePath, _ := r.path() // it lies in the same folder
	if err = atomicfile.Write(archivePath, archive); err == nil {
		err = atomicfile.Write(referencePath, []byte(digest))
	}
	if err != nil {
		return "", fmt.Errorf("the cache cannot be written (CAPI_LS_CACHE names another folder): %w", err)
	}
	return digest, nil
}

// Lookup returns the digest of the archive that was fetched for a reference, or "".
func Lookup(r Reference) string {
	path, err := r.path()
	if err != nil {
		return ""
	}
	return readDigest(path)
}

// Versions returns the digest of each version of a chart that was fetched.
func Versions(r Reference) (digests []string) {
	path, err := r.path()
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Dir(path)) // without the folder, none was
	for _, entry := range entries {
		digests = append(digests, readDigest(filepath.Join(filepath.Dir(path), entry.Name())))
	}
	return digests
}

func readDigest(path string) string {
	digest, _ := os.ReadFile(path) // what cannot be read counts as not fetched
	if decoded, err := hex.DecodeString(string(digest)); err != nil || len(decoded) != sha256.Size {
		return ""
	}
	return string(digest)
}

// Archive returns the archive with a digest.
func Archive(digest string) ([]byte, error) {
	path, err := pathOf("archives", digest+".tgz")
	if err != nil {
		return nil, err
	}
	archive, err := os.ReadFile(path)
	if err == nil && Digest(archive) != digest {
		return nil, errors.New("its copy in the cache is damaged")
	}
	return archive, err
}
