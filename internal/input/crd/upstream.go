package crd

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"

	"sigs.k8s.io/cluster-api/version"
)

// UpstreamVersion is the Cluster API release that go.mod pins. A test holds the two equal.
const UpstreamVersion = "v1.14.2"

// UpstreamFolders returns the folders of Cluster API's own CRDs in the Go module that this program was compiled from.
func UpstreamFolders() []string {
	entry := reflect.ValueOf(version.Get).Pointer()
	source, _ := runtime.FuncForPC(entry).FileLine(entry)
	module := filepath.Dir(filepath.Dir(source))
	var folders []string
	for _, component := range []string{"core", "bootstrap/kubeadm", "controlplane/kubeadm"} {
		folders = append(folders, filepath.Join(module, component, "config/crd/bases"))
	}
	return folders
}

// PackUpstream packs Cluster API's own CRDs from the Go module cache.
func PackUpstream() ([]byte, error) {
	var bundle Bundle
	for _, folder := range UpstreamFolders() {
		found, err := ReadPath(folder)
		if os.IsNotExist(err) {
			return nil, fmt.Errorf("this binary has no built-in CRDs, and the Go module cache does not hold them (%w); build it with "+
				"`make build`", err)
		} else if err != nil {
			return nil, err
		}
		bundle.Add(found)
	}
	return Pack(bundle)
}
