package gotemplate

import (
	"reflect"
	"slices"
	"strings"
	"text/template"
)

// guard is the limits on the functions of one run. It stops the run by a panic, which text/template turns into an error.
type guard struct {
	*meter
	// largest bounds the bytes and items of an argument or a result.
	largest   int
	callSteps int
	// isForChart lets the structural functions pass on what they are given unmeasured, which in a chart is often its whole context.
	isForChart bool
}

var (
	// structural functions make a list or a mapping of parts of their arguments, and do not look into those.
	structural = set("list", "tuple", "dict", "set", "unset", "append", "mustAppend", "push", "mustPush", "prepend", "mustPrepend", "concat",
		"rest", "initial", "keys", "values", "pluck", "pick", "omit", "slice", "reverse", "compact",
		"merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite")
	// coding functions take much longer for each value than others do.
	coding = set("toJson", "mustToJson", "toPrettyJson", "mustToPrettyJson", "toRawJson", "mustToRawJson", "deepCopy", "mustDeepCopy")
)

const (
	// stepsPerCodedItem is the work of writing one value as YAML, or of reading it.
	stepsPerCodedItem = 16
	// bytesPerItem is about the memory of one value in a list or a mapping.
	bytesPerItem = 32
	// mostExpected bounds an estimate of what one call builds. Estimates are high, so it lies well above the largest result.
	mostExpected = 32 << 20
)

func (g guard) pay(steps int) {
	if err := g.spend(steps); err != nil {
		panic(err)
	}
}

func (g guard) refuseIf(isTooLarge bool, function string) {
	if isTooLarge {
		panic(pastLimit("%s would return more than %d KiB, or take too long", function, g.largest>>10))
	}
}

// given pays for reading an argument. A string is there already, however long it is.
func (g guard) given(arg reflect.Value, function string) size {
	s := measureUpTo(arg, g.largest)
	g.refuseIf(s.total() > g.largest && arg.Kind() != reflect.String, function)
	g.pay(s.steps())
	return s
}

func (g guard) keep(s size) {
	if g.kept += s.bytes + bytesPerItem*s.items; g.kept > maxChartBuilt {
		panic(pastLimit("it builds more than %d MiB of values", maxChartBuilt>>20))
	}
	g.pay(s.steps())
}

// built pays for a value that no function has made.
func (g guard) built(value any) any {
	g.keep(measureUpTo(reflect.ValueOf(value), maxChartBuilt))
	return value
}

// encoded pays for writing a value as YAML, JSON or TOML.
func (g guard) encoded(value any) any {
	s := g.given(reflect.ValueOf(&value).Elem(), "writing a value")
	g.refuseIf(s.margins > mostExpected, "writing a value")
	g.pay(stepsPerCodedItem*s.items + s.bytes/2 + s.margins/bytesPerStep)
	g.keep(size{bytes: s.total()})
	return value
}

// decoded pays for reading a text as YAML, JSON or TOML.
func (g guard) decoded(source string) string {
	items := 1
	for _, separator := range []string{"\n", ",", ":", "[", "- "} {
		items += strings.Count(source, separator)
	}
	g.refuseIf(len(source) > g.largest || items > g.largest/stepsPerCodedItem, "reading a value")
	g.pay(stepsPerCodedItem*items + len(source)/2)
	g.keep(size{items: items, bytes: len(source)})
	return source
}

// wrap returns a function that counts its work, and stops the run before it builds too much.
func (g guard) wrap(name string, original any) any {
	function := reflect.ValueOf(original)
	call := function.Call
	if function.Type().IsVariadic() {
		call = function.CallSlice
	}
	return reflect.MakeFunc(function.Type(), func(args []reflect.Value) []reflect.Value {
		if g.pay(g.callSteps); lookups[name] {
			return call(args)
		}
		if g.isForChart && structural[name] {
			g.beforeStructural(name, args)
			results := call(args)
			if !mutating[name] {
				g.keep(size{items: lengthOf(results[0].Interface())})
			}
			return results
		}
		for _, arg := range args {
			if s := g.given(arg, name); coding[name] {
				g.refuseIf(s.margins > mostExpected, name)
				g.pay(s.items * g.callSteps / stepsPerChartCall * stepsPerCodedItem)
			}
		}
		g.refuseIf(expected(name, args) > mostExpected, name)
		g.pay(extraSteps(name, args))
		results := call(args)
		returned := measureUpTo(results[0], g.largest)
		g.refuseIf(returned.total() > g.largest, name)
		g.keep(returned)
		return results
	}).Interface()
}

// beforeStructural pays for the parts of its arguments that a structural function does look into.
func (g guard) beforeStructural(name string, args []reflect.Value) {
	var all []any
	for _, arg := range args {
		if arg.Kind() != reflect.Slice { // only the variadic arguments come as one
			all = append(all, arg.Interface())
			continue
		}
		for _, item := range arg.Seq2() {
			all = append(all, item.Interface())
		}
	}
	copied := 0
	for i, arg := range all {
		switch {
		case name == "dict" && i%2 == 0, name == "slice" && i > 0: // these are printed, as a key or in an error
			g.given(reflect.ValueOf(arg), name)
		case strings.Contains(name, "erge"):
			for _, earlier := range all[:i] {
				g.merged(earlier, arg, 0)
			}
		case name != "set" && name != "unset" && name != "dict" && name != "list":
			copied += lengthOf(arg)
		}
	}
	g.refuseIf(copied > mostExpected/bytesPerItem, name)
	g.pay(copied)
}

// merged pays for a merge, which goes down only where both sides have a mapping.
func (g guard) merged(into, from any, depth int) {
	const stepsPerEntry = 4
	intoFields, fromFields := fieldsOf(into), fieldsOf(from)
	if intoFields == nil {
		return
	}
	g.refuseIf(depth > maxValueDepth, "merge")
	g.pay(stepsPerEntry * len(fromFields))
	if depth == 0 {
		g.keep(size{items: len(fromFields)})
	}
	for key, value := range fromFields {
		g.merged(intoFields[key], value, depth+1)
	}
}

// fieldsOf also takes Helm's own type for values.
func fieldsOf(value any) map[string]any {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Map && v.CanConvert(reflect.TypeFor[map[string]any]()) {
		return v.Convert(reflect.TypeFor[map[string]any]()).Interface().(map[string]any)
	}
	return nil
}

func lengthOf(value any) int {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		return v.Len()
	}
	return 0
}

// comparisons returns eq and ne. text/template's own print both sides of what they cannot compare, however large those are.
func (g guard) comparisons() template.FuncMap {
	eq := func(first any, others ...any) (bool, error) {
		if len(others) == 1 && reflect.TypeOf(first) == reflect.TypeOf(others[0]) {
			switch first.(type) {
			case string, bool, int, int64, float64:
				return first == others[0], nil
			}
		}
		args := append([]any{first}, others...)
		for _, arg := range args {
			if !slices.ContainsFunc(args, func(other any) bool { return other == nil }) || len(others) > 1 {
				g.given(reflect.ValueOf(arg), "eq")
			}
		}
		result, err := Call("eq", args...)
		return result == any(true), err
	}
	ne := func(first, second any) (bool, error) {
		isEqual, err := eq(first, second)
		return !isEqual, err
	}
	return template.FuncMap{"eq": eq, "ne": ne}
}
