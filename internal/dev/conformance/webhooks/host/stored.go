package host

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// storedObjects answers a webhook's reads by kind alone. A webhook that does not find an object by its name waits seconds for it.
type storedObjects struct {
	client.Client
	objects []json.RawMessage
}

func (s *storedObjects) ofKind(kind string) (found []json.RawMessage) {
	for _, object := range s.objects {
		var header struct{ Kind string }
		if json.Unmarshal(object, &header) == nil && header.Kind == kind {
			found = append(found, object)
		}
	}
	return found
}

// Get returns the first object of the kind.
func (s *storedObjects) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	kind := reflect.TypeOf(into).Elem().Name()
	found := s.ofKind(kind)
	if found == nil {
		return fmt.Errorf("no %s is stored", kind)
	}
	return json.Unmarshal(found[0], into)
}

// List returns all objects of the kind.
func (s *storedObjects) List(_ context.Context, into client.ObjectList, _ ...client.ListOption) error {
	kind := strings.TrimSuffix(reflect.TypeOf(into).Elem().Name(), "List")
	list, err := json.Marshal(map[string][]json.RawMessage{"items": s.ofKind(kind)})
	if err != nil {
		return err
	}
	return json.Unmarshal(list, into)
}
