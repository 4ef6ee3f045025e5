package kustomize

import (
	"strings"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// schemaNeeds says which OpenAPI schemas a run depends on. The library keeps them in a process global, and reads that without a lock.
type schemaNeeds struct {
	// custom marks a kustomization that brings its own.
	custom bool
	// Kubernetes' own schemas take a tenth of a second to load, and matter only where a merge patch meets a kind with keyed lists.
	merges, keyedLists bool
}

func (n *schemaNeeds) noteKinds(sources []*Source) {
	for _, source := range sources {
		group, _, hasGroup := strings.Cut(source.APIVersion, "/")
		isBuiltIn := !hasGroup || !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
		n.keyedLists = n.keyedLists || isBuiltIn && source.Kind != "ConfigMap" && source.Kind != "Secret" && source.Kind != "Namespace"
	}
}

type schemaLevel int

const (
	unsetSchemas schemaLevel = iota
	noSchemas
	kubernetesSchemas
)

var schemas struct {
	sync.RWMutex
	loaded schemaLevel
}

// maxCopiedBytes stops a JSON patch whose copies double an object again and again.
const maxCopiedBytes = 8 << 20

var limitCopies = sync.OnceFunc(func() { jsonpatch.AccumulatedCopySizeLimit = maxCopiedBytes })

// useSchemas gives the library the schemas for one run. Runs share them, except that one with its own runs alone.
func useSchemas(needs schemaNeeds) (release func()) {
	limitCopies()
	if needs.custom {
		schemas.Lock()
		openapi.ResetOpenAPI()
		schemas.loaded = unsetSchemas
		return schemas.Unlock
	}
	wanted := noSchemas
	if needs.merges && needs.keyedLists {
		wanted = kubernetesSchemas
	}
	for {
		if schemas.RLock(); schemas.loaded >= wanted {
			return schemas.RUnlock
		}
		schemas.RUnlock()
		loadSchemas(wanted)
	}
}

func loadSchemas(wanted schemaLevel) {
	schemas.Lock()
	defer schemas.Unlock()
	if schemas.loaded >= wanted {
		return
	}
	openapi.ResetOpenAPI()
	if wanted == noSchemas {
		openapi.SuppressBuiltInSchemaUse()
	}
	openapi.Schema()
	schemas.loaded = wanted
}
