package gotemplate

import (
	"reflect"
	"strings"
)

// Signature returns the Go type of a template function, or "" for one that text/template implements itself.
func Signature(name string) string {
	function, ok := functions()[name]
	if !ok {
		return ""
	}
	return strings.ReplaceAll(reflect.TypeOf(function).String(), "interface {}", "any")
}
