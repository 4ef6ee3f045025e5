package apply

import (
	"fmt"
	"sync"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// namespaceOn is a namespace of the cluster that an entry point manages.
type namespaceOn struct {
	name string
	// entry is the first of the deployers that lead to it.
	entry *build.Applier
}

// placeOf returns a namespace as a deployer sees it. It is false if the deployer, or one above it, applies to another cluster.
func placeOf(name string, a *build.Applier) (namespaceOn, bool) {
	for ; a != nil; a = a.Parent {
		server, cluster := field(a, "destination.server"), field(a, "destination.name")
		isElsewhere := server != nil && server != "https://kubernetes.default.svc" || cluster != nil && cluster != "in-cluster"
		if isElsewhere || field(a, "kubeConfig") != nil {
			break
		}
		if a.Parent == nil {
			return namespaceOn{name, a}, true
		}
	}
	return namespaceOn{}, false
}

// deletedNamespaces returns those that a deployer prunes, which takes all that is in them along, whatever shields it.
func (c *Change) deletedNamespaces() map[namespaceOn]Fate {
	deleted := map[namespaceOn]Fate{}
	heirs := sync.OnceValue(func() map[string]*build.Applier {
		heirs := map[string]*build.Applier{}
		for _, a := range c.After.Graph().Appliers {
			for name := range a.Namespaces() {
				heirs[name] = a
			}
		}
		return heirs
	})
	for _, old := range c.Before.Graph().Appliers {
		next := c.next[old]
		if old.SharesFolders(next) {
			continue
		}
		var stays map[string]map[string]any
		if next != nil {
			stays = next.Namespaces()
		}
		for name, value := range old.Namespaces() {
			place, isOurs := placeOf(name, old)
			if !isOurs || stays[name] != nil {
				continue
			}
			t := thing{value: value, owner: old, heir: heirs()[name]}
			if t.heir != nil {
				t.current = value
			}
			if fate := c.fateOf(t); fate.Effect == Deleted {
				fate.Why = fmt.Sprintf("its Namespace %q is deleted: %s", placeholder.Restore(name), fate.Why)
				deleted[place] = fate
			}
		}
	}
	return deleted
}
