package main

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

func TestNoticesCoverLinkedPackagesAlone(t *testing.T) {
	root := fixture.Dir(t, map[string]string{
		"LICENSE.md": "own", "NOTICE": "note", "license.go": "code", "forked/COPYING": "theirs", "unused/LICENSE": "unused",
	})
	got, err := notices(map[string]module{"example v1": {root, []string{filepath.Join(root, "forked")}}})
	const want = `capi-ls contains the following software, each under its own terms.

======== example v1: LICENSE.md ========

own

======== example v1: NOTICE ========

note

======== example v1: forked/COPYING ========

theirs
`
	if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestModuleWithoutALicenceStopsTheRelease(t *testing.T) {
	root := t.TempDir()
	if _, err := notices(map[string]module{"bare v1": {root, []string{root}}}); err == nil ||
		!strings.Contains(err.Error(), "bare v1 has no licence") {
		t.Errorf("got %v", err)
	}
}

func TestLinkedModulesAreTheProgramsOwn(t *testing.T) {
	modules, err := linkedModules("../../../../cmd/capi-ls", runtime.GOOS)
	if err != nil {
		t.Fatal(err)
	}
	linked := map[string]bool{}
	for name := range modules {
		linked[strings.Fields(name)[0]] = true
	}
	if !linked["sigs.k8s.io/cluster-api"] || linked["github.com/capi-ls/capi-ls"] || modules["The Go standard library"].root == "" {
		t.Errorf("got %v", linked)
	}
}
