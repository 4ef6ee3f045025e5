package explore

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// invocation is a call of a function. The last of args has no node if it is piped in.
type invocation struct {
	frame
	nodes []parse.Node
	args  []*term
}

// key returns an argument as a key, with its place.
func (c invocation) key(index int) (string, Reader) {
	name, isString := c.args[index].constant.(string)
	if !isString {
		return Each, Reader{}
	}
	if index < len(c.nodes) {
		if node, isWritten := c.nodes[index].(*parse.StringNode); isWritten {
			return name, Reader{c.file, text.Span{Start: int(node.Pos) + 1, End: int(node.Pos) + len(node.Quoted) - 1}}
		}
	}
	return name, Reader{}
}

func (c invocation) last() *term { return c.args[len(c.args)-1] }

// fewestArgs has the functions that hand on their arguments or parts of them, which are followed. A call with fewer fails.
var fewestArgs = map[string]int{
	"include": 2, "tpl": 2, "index": 1, "get": 2, "dig": 3, "hasKey": 2, "pluck": 2, "default": 2, "ternary": 3, "required": 2,
	"set": 3, "unset": 2, "omit": 1, "pick": 1, "append": 2, "prepend": 2, "first": 1, "last": 1, "rest": 1, "initial": 1, "uniq": 1,
	"compact": 1, "reverse": 1, "deepCopy": 1, "merge": 1, "mergeOverwrite": 1, "coalesce": 1, "or": 1, "and": 1, "values": 1, "keys": 1,
	"concat": 1, "fromYaml": 1, "fromJson": 1, "fromYamlArray": 1, "fromJsonArray": 1,
}

// call returns what a function makes of its arguments.
func (w *walker) call(name string, c invocation) *term {
	if plain, isMust := strings.CutPrefix(name, "must"); isMust && plain != "" {
		name = strings.ToLower(plain[:1]) + plain[1:]
	}
	if len(c.args) < fewestArgs[name] {
		return unknown
	}
	switch name {
	case "include":
		return w.includeAny(c)
	case "tpl":
		return w.tpl(c)
	case "index", "get":
		return w.index(c)
	case "dig":
		found := c.last()
		for i := range len(c.args) - 2 {
			key, reader := c.key(i)
			found = w.field(found, key, reader)
		}
		// Unlike default, it gives a value that is false.
		return choice([]option{{when: &condition{term: isPresent(found), is: true}, term: found}, {term: c.args[len(c.args)-2]}}, false)
	case "hasKey":
		if found := w.index(invocation{c.frame, c.nodes, c.args[:2]}); found.kind != ofConstant || found.constant != nil {
			return isPresent(found)
		}
		return unknown
	case "default":
		return firstOf(c.args[1], c.args[0])
	case "coalesce", "or":
		return firstOf(c.args...)
	case "and":
		return &term{kind: ofCall, function: name, args: c.args}
	case "ternary":
		return choice([]option{{when: &condition{term: c.args[2], is: true}, term: c.args[0]}, {term: c.args[1]}}, false)
	case "required":
		c.branch.needs = append(c.branch.needs, c.args[1])
		return c.args[1]
	case "fromYaml", "fromJson", "fromYamlArray", "fromJsonArray":
		if written := decoded(c.args[0]); written != nil {
			return written
		}
	}
	if result := w.collection(name, c); result != nil {
		return result
	}
	return w.computed(name, c)
}

// presence is the function of a term that says whether its argument is there.
const presence = "is present"

func isPresent(t *term) *term { return &term{kind: ofCall, function: presence, args: []*term{t}} }

func (w *walker) index(c invocation) *term {
	found := c.args[0]
	for i := 1; i < len(c.args); i++ {
		key, reader := c.key(i)
		if at, isNumber := c.args[i].constant.(int); isNumber && found.kind == ofList && found.rest == nil && at >= 0 && at < len(found.args) {
			found = found.args[at]
			continue
		} else if key != Each {
			found.hasShape(mappingShape)
		}
		c.branch.parents = append(c.branch.parents, found)
		found = w.field(found, key, reader)
	}
	return found
}

// decoded returns the value of which a term is the YAML or JSON, or nil.
func decoded(t *term) *term {
	switch t.function {
	case "toString", "trim", "indent", "nindent":
		return decoded(t.args[len(t.args)-1])
	case "toYaml", "toJson":
		return t.args[0].copied()
	}
	return nil
}

// collection returns the result of a function that makes a list or a mapping of parts of others. For any other it returns nil.
func (w *walker) collection(name string, c invocation) *term {
	// A list whose order is not known has one item, which stands for any, and a rest that marks it so.
	listOf := func(items ...*term) *term { return &term{kind: ofList, args: items, rest: unknown} }
	itemsOf := func(list *term) *term {
		list.hasShape(listShape)
		return w.field(list, Each, Reader{})
	}
	switch name {
	case "list", "tuple":
		return &term{kind: ofList, args: c.args}
	case "dict":
		made := &term{kind: ofMapping, fields: map[string]*term{}, loops: w.loops}
		for i := 0; i+1 < len(c.args); i += 2 {
			key, _ := c.key(i)
			made.fields[key] = c.args[i+1]
			if key == Each {
				c.args[i+1].passOn()
				made.rest = unknown
			}
		}
		return made
	case "set":
		key, _ := c.key(1)
		w.set(c.args[0], key, c.args[2])
		return c.args[0]
	case "deepCopy":
		return c.args[0].copied()
	case "unset", "omit":
		c.args[0].hasShape(mappingShape)
		for i := 1; i < len(c.args); i++ {
			key, reader := c.key(i)
			w.field(c.args[0], key, reader)
		}
		return anyOf(c.args[0].copied(), unknown)
	case "pick":
		picked := &term{kind: ofMapping, fields: map[string]*term{}, loops: w.loops}
		for i := 1; i < len(c.args); i++ {
			key, reader := c.key(i)
			if picked.fields[key] = w.field(c.args[0], key, reader); key == Each {
				return anyOf(c.args[0], unknown)
			}
		}
		return picked
	case "merge", "mergeOverwrite":
		return w.merge(c.args, name == "mergeOverwrite")
	case "keys":
		for _, arg := range c.args {
			arg.hasShape(mappingShape)
			w.field(arg, Each, Reader{})
		}
		return &term{kind: ofCall, function: name, args: c.args}
	case "values":
		c.args[0].hasShape(mappingShape)
		return listOf(w.field(c.args[0], Each, Reader{}))
	case "pluck":
		key, reader := c.key(0)
		found := listOf()
		for _, arg := range c.args[1:] {
			found.args = append(found.args, w.field(arg, key, reader))
		}
		return found
	case "first":
		if list := c.args[0]; list.kind == ofList && list.rest == nil && len(list.args) > 0 {
			return list.args[0]
		}
		return itemsOf(c.args[0])
	case "last":
		return itemsOf(c.args[0])
	case "rest", "initial", "uniq", "compact", "reverse":
		if c.args[0].kind == ofList {
			return listOf(c.args[0].args...)
		}
		c.args[0].hasShape(listShape)
		return c.args[0]
	case "append", "prepend":
		return listOf(itemsOf(c.args[0]), c.args[1])
	case "concat":
		for _, arg := range c.args {
			arg.hasShape(listShape)
		}
		return anyOf(append(slices.Clone(c.args), unknown)...)
	}
	return nil
}

func (w *walker) set(into *term, key string, value *term) {
	for _, o := range into.options {
		w.set(o.term, key, value)
	}
	if into.kind == ofValues {
		into.value.key(key).IsSet = true
	}
	// Only a mapping that this part of the template has made is sure to be read nowhere else.
	if into.kind != ofMapping || into.isWhole || into.rest == unknown || into.loops < w.loops || key == Each {
		value.passOn()
	}
	if into.kind != ofMapping {
		return
	}
	if key == Each {
		into.rest = anyOf(append(optional(into.rest), unknown)...)
	}
	// The call may lie in a branch that is not taken.
	into.fields[key] = anyOf(slices.Concat([]*term{value}, optional(into.fields[key]), []*term{unknown})...)
}

func optional(t *term) []*term {
	if t == nil {
		return nil
	}
	return []*term{t}
}

func (w *walker) merge(args []*term, overwrites bool) *term {
	ranked := slices.Clone(args)
	for _, arg := range args {
		arg.hasShape(mappingShape)
	}
	into := args[0]
	if ranked[0] = into.copied(); overwrites {
		slices.Reverse(ranked)
	}
	merged := firstOf(ranked...)
	if into.kind != ofMapping {
		return merged
	}
	if into.isWhole || into.loops < w.loops {
		merged.passOn()
	}
	into.fields, into.rest = map[string]*term{}, merged
	return into
}

// includeAny follows each named template that a call may name.
func (w *walker) includeAny(c invocation) *term {
	if name, isKnown := c.args[0].constant.(string); isKnown {
		return w.include(name, c.args[1], c.frame)
	}
	c.args[0].hasShape(nameShape)
	c.branch.needs = append(c.branch.needs, c.args[0])
	written := patternOf(c.args[0])
	pattern, err := regexp.Compile("^" + written + "$")
	var matches []string
	if err == nil && strings.Trim(written, ".*") != "" {
		matches = slices.DeleteFunc(slices.Clone(w.names), func(name string) bool { return !pattern.MatchString(name) })
	}
	if matches == nil {
		c.args[1].passOn()
	}
	for _, name := range matches {
		f := c.frame
		if len(matches) > 1 { // the call is a branch of its own, which no action starts
			isNamed := &term{kind: ofCall, function: "eq", args: []*term{c.args[0], constant(name)}}
			f.branch = &Branch{when: &condition{c.branch.when, isNamed, true}}
			c.branch.inner = append(c.branch.inner, f.branch)
		}
		w.include(name, c.args[1], f)
	}
	return unknown
}

var verb = regexp.MustCompile(`%[-+# 0-9.]*[a-z]`)

// patternOf returns a regular expression for the texts that a term may be.
func patternOf(t *term) (pattern string) {
	if written, isString := t.constant.(string); isString {
		return regexp.QuoteMeta(written)
	}
	if t.function == "print" {
		for _, arg := range t.args {
			pattern += patternOf(arg)
		}
		return pattern
	}
	if t.function == "printf" && len(t.args) > 0 {
		if format, isString := t.args[0].constant.(string); isString {
			var parts []string
			for _, part := range verb.Split(format, -1) {
				parts = append(parts, regexp.QuoteMeta(part))
			}
			return strings.Join(parts, ".*")
		}
	}
	return ".*"
}

// tpl runs a text that lies among the values or the chart's files. What that reads of .Values is found by reading those.
func (w *walker) tpl(c invocation) *term {
	c.args[0].passOn()
	c.args[0].hasShape(textShape)
	c.branch.needs = append(c.branch.needs, c.args[0])
	var passOn func(data *term, depth int)
	passOn = func(data *term, depth int) {
		const deepest = 4
		switch {
		case data.kind == ofValues && w.contexts[data.value.Path.Pointer()] != nil && depth > 0:
		case depth > deepest || data.kind != ofMapping && data.kind != ofChoice:
			data.passOn()
		default:
			for _, o := range data.options {
				passOn(o.term, depth)
			}
			for _, part := range data.parts() {
				passOn(part, depth+1)
			}
		}
	}
	passOn(c.args[1], 0)
	return &term{kind: ofCall, function: "toString", args: c.args[:1]}
}

func words(all string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(all) {
		members[word] = true
	}
	return members
}

var (
	// tests look at no more of a value than its type or its size, and take one that is absent.
	tests = words("not empty len kindIs kindOf typeIs typeOf typeIsLike")
	// tolerant functions take a value that is absent.
	tolerant = words("eq ne int int64 float64 toString quote squote toYaml toJson has deepEqual all any")
	// shapes gives the type of the last argument of some functions.
	shapes = map[shape]map[string]bool{
		textShape: words("indent nindent b64enc b64dec trim trimPrefix trimSuffix trimAll upper lower replace trunc sha256sum contains " +
			"hasPrefix hasSuffix splitList split quote squote fromYaml fromJson regexMatch title"),
		versionShape: words("semver semverCompare"),
		numberShape:  words("lt le gt ge add add1 sub mul div mod max min int int64 float64 until"),
		listShape:    words("join has without sortAlpha toStrings"),
	}
)

// computed returns the result of a function that is not followed.
func (w *walker) computed(name string, c invocation) *term {
	var constants []any
	for _, arg := range c.args {
		if arg.kind == ofConstant {
			constants = append(constants, arg.constant)
		}
		if !tests[name] {
			arg.passOn()
		}
		if !tests[name] && !tolerant[name] && name != "fail" {
			c.branch.needs = append(c.branch.needs, arg)
		}
		if name == "len" {
			w.field(arg, Each, Reader{})
		}
		for s, functions := range shapes {
			if functions[name] && (arg == c.last() || s == numberShape) {
				arg.hasShape(s)
			}
		}
	}
	if len(c.args) > 0 && len(constants) == len(c.args) {
		result, err := gotemplate.Call(name, constants...)
		if written, _ := result.(string); err == nil && isScalar(result) && !placeholder.IsUnknown(written) {
			return constant(result)
		}
	}
	return &term{kind: ofCall, function: name, args: c.args}
}

func isScalar(value any) bool {
	switch value.(type) {
	case string, bool, int, int64, float64:
		return true
	}
	return false
}

var (
	versionInText = regexp.MustCompile(`(\d+)\.(\d+)(\.\d+)?`)
	wordInText    = regexp.MustCompile(`[\w.-]+`)
)

// suggestedBy returns values that may make a difference to a function that is also given a constant.
func suggestedBy(function string, given any) (values []any) {
	switch given := given.(type) {
	case int:
		return suggestedBy(function, float64(given))
	case float64:
		return []any{given, given + 1, given - 1}
	case []any:
		return given
	case string:
		switch {
		case function == "semverCompare":
			for _, match := range versionInText.FindAllStringSubmatch(given, -1) {
				minor, _ := strconv.Atoi(match[2])
				for _, near := range []int{minor, minor + 1, max(minor-1, 0)} {
					values = append(values, "v"+match[1]+"."+strconv.Itoa(near)+cmp.Or(match[3], ".0"))
				}
			}
			return values
		case function == "has":
			return []any{[]any{given}}
		case strings.HasPrefix(function, "regex"):
			for _, word := range wordInText.FindAllString(given, -1) {
				values = append(values, word)
			}
			return values
		}
	}
	return []any{given}
}
