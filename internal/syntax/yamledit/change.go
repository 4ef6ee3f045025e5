package yamledit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Find returns the child at a path, or nil. It writes out the merges that supply a key on the way, so that it can be changed.
func (n *Node) Find(path manifest.Path) *Child {
	var child *Child
	for _, segment := range path {
		if child = n.child(segment); child == nil {
			return nil
		}
		n = child.Value
	}
	return child
}

// At returns the node at a path, or nil.
func (n *Node) At(path manifest.Path) *Node {
	if len(path) == 0 {
		return n
	}
	if child := n.Find(path); child != nil {
		return child.Value
	}
	return nil
}

func (n *Node) child(segment string) *Child {
	if n.Kind == manifest.Sequence {
		if i, err := strconv.Atoi(segment); err == nil && i >= 0 && i < len(n.Children) {
			return n.Children[i]
		}
		return nil
	}
	if slices.ContainsFunc(n.Children, func(c *Child) bool { return c.supplies(segment) }) {
		n.Unmerge()
	}
	for _, child := range slices.Backward(n.Children) {
		if child.Name == segment {
			return child
		}
	}
	return nil
}

// supplies reports whether the child is a << entry that brings in a key.
func (c *Child) supplies(key string) bool {
	return c.merge && slices.ContainsFunc(c.mergeSources(), func(source *Node) bool {
		_, found := manifest.Get(source.Value(), manifest.Path{key})
		return found
	})
}

// Unmerge replaces a mapping's << entries by the keys that they supply.
func (n *Node) Unmerge() {
	for _, merge := range slices.Clone(n.Children) {
		if !merge.merge {
			continue
		}
		at := merge.index() + 1
		for _, source := range merge.mergeSources() {
			source.Unmerge()
			for _, child := range slices.Clone(source.Children) {
				rival := slices.IndexFunc(n.Children, func(c *Child) bool { return c.Name == child.Name })
				if rival > merge.index() {
					continue
				}
				if rival >= 0 { // kubectl lets a merge overwrite the keys above it
					n.Children[rival].Remove()
					at--
				}
				child.detach()
				n.insert(at, child)
				at++
			}
		}
		merge.Remove()
	}
}

// UnmergeIf calls Unmerge if one of the keys that the << entries supply is wanted.
func (n *Node) UnmergeIf(wanted func(*Child) bool) {
	for _, merge := range n.Children {
		if !merge.merge {
			continue
		}
		for _, source := range merge.mergeSources() {
			whole := source.Copy()
			if whole.Unmerge(); slices.ContainsFunc(whole.Children, wanted) {
				n.Unmerge()
				return
			}
		}
	}
}

// IsMerge reports whether the key is <<.
func (c *Child) IsMerge() bool { return c.merge }

// Put makes a node the child's value.
func (c *Child) Put(node *Node) {
	c.hold(node)
	c.parent.raw = ""
}

// Take returns the child's value, and leaves a null in its place.
func (c *Child) Take() *Node {
	node := c.Value
	c.Put(New(nil))
	node.owner = nil
	return node
}

// Inherit puts the comments of a node that is being discarded above the child.
func (c *Child) Inherit(discarded *Node) { c.above = append(c.above, discarded.comments()...) }

// MoveInto makes an item, with its comments, the last one of another list.
func (c *Child) MoveInto(list *Node) {
	c.detach()
	list.insert(len(list.Children), c)
}

func (c *Child) index() int { return slices.Index(c.parent.Children, c) }

func (c *Child) hold(node *Node) { c.Value, node.owner = node, c }

func (n *Node) insert(at int, child *Child) {
	if len(n.Children) == 0 && n.style == manifest.Flow { // "{}" says nothing of how its content would be written
		n.style, n.layout = manifest.Plain, layout{closing: n.layout.closing}
	}
	n.Children, n.raw, child.parent = slices.Insert(n.Children, at, child), "", n
}

func (c *Child) detach() {
	c.parent.Children, c.parent.raw = slices.Delete(c.parent.Children, c.index(), c.index()+1), ""
}

// Append adds a key to a mapping, or an item to a list.
func (n *Node) Append(name string, value *Node) *Child { return n.Insert(len(n.Children), name, value) }

// Insert adds a key or an item before the child that is now at an index.
func (n *Node) Insert(at int, name string, value *Node) *Child {
	child := &Child{Name: name}
	child.hold(value)
	n.insert(at, child)
	return child
}

// InsertBefore adds an item above this one.
func (c *Child) InsertBefore(value *Node) *Child { return c.parent.Insert(c.index(), "", value) }

// InsertKeyBefore adds a key above this one.
func (c *Child) InsertKeyBefore(name string, value *Node) { c.parent.Insert(c.index(), name, value) }

// InsertAfter adds an item below this one.
func (c *Child) InsertAfter(value *Node) *Child { return c.parent.Insert(c.index()+1, "", value) }

// Rename changes a key, and keeps its quotes.
func (c *Child) Rename(name string) {
	if name != c.Name {
		c.Name, c.key, c.parent.raw = name, requote(c.key, name), ""
	}
}

// requote writes s in the quotes of old, or returns "" if old has none or they do not suit s.
func requote(old, s string) string {
	switch {
	case strings.HasPrefix(old, `"`) && !strings.ContainsAny(s, "\"\\\n"):
		return `"` + s + `"`
	case strings.HasPrefix(old, "'") && !strings.Contains(s, "\n"):
		return singleQuoted(s)
	}
	return ""
}

// Set replaces the node's content by a JSON value or manifest.Fields. A string keeps its quotes, and comments stay.
func (n *Node) Set(value any) {
	replacement := New(value)
	if s, ok := value.(string); ok {
		if replacement.raw = requote(n.raw, s); replacement.raw != "" {
			replacement.fresh, replacement.style = false, n.style
		}
	}
	if n.owner != nil {
		n.owner.above = append(n.owner.above, n.comments()...)
		n.owner.parent.raw = ""
		if strings.Contains(n.owner.gap, "!") {
			n.owner.gap = ""
		}
	}
	n.become(replacement)
}

// SetPlain replaces the node's content by unquoted text, which stands for a value once its placeholders are substituted.
func (n *Node) SetPlain(written string, value any) {
	n.Set(value)
	n.raw, n.fresh, n.style, n.Substituted = written, false, manifest.Plain, true
}

// become gives the node the content of another. The pointer stays the same, since aliases refer to the node by it.
func (n *Node) become(other *Node) {
	other.owner, other.alias, other.target = n.owner, n.alias, n.target
	*n = *other
	for _, child := range n.Children {
		child.parent = n
	}
}

// Remove deletes a key or an item. Its comments go to its neighbour.
func (c *Child) Remove() {
	parent, at, comments := c.parent, c.index(), c.comments()
	// A blank line that sets this child apart from the one above now does the same for the next one.
	if len(c.above) > 0 && c.above[0].isBlank() && at < len(parent.Children)-1 && len(parent.Children[at+1].above) == 0 {
		comments = slices.Insert(comments, 0, c.above[0])
	}
	c.removeLeaving(comments)
}

// removeLeaving deletes a key or an item, and leaves some lines in its place.
func (c *Child) removeLeaving(comments []commentLine) {
	parent, at := c.parent, c.index()
	c.detach()
	switch {
	case at < len(parent.Children):
		parent.Children[at].above = append(comments, parent.Children[at].above...)
	case at > 0:
		parent.Children[at-1].below = append(parent.Children[at-1].below, comments...)
	case parent.owner != nil:
		parent.owner.above = append(parent.owner.above, comments...)
	}
}

// comments returns every comment above, beside, inside and below a child, without indentation.
func (c *Child) comments() []commentLine {
	found := slices.Clone(c.above)
	for line := range strings.SplitSeq(c.gap+c.after, "\n") {
		_, comment := cutComment(line)
		found = append(found, commentLine{text: strings.TrimSpace(comment)})
	}
	found = slices.DeleteFunc(slices.Concat(found, c.Value.comments(), c.below), commentLine.isBlank)
	for i := range found {
		found[i].indent = 0
	}
	return found
}

func (n *Node) comments() (found []commentLine) {
	if comment := strings.TrimSpace(n.headerComment()); comment != "" {
		found = append(found, commentLine{text: comment})
	}
	for _, child := range n.Children {
		found = append(found, child.comments()...)
	}
	return append(found, n.layout.closing...)
}

// Make returns the mapping at a path, and adds the keys that lead to it. It returns nil if something else is in the way.
func (n *Node) Make(path manifest.Path) *Node { return n.make(path, nil) }

// make is Make for a child, mover, that is about to move to the path. New keys go near the place that mover leaves.
func (n *Node) make(path manifest.Path, mover *Child) *Node {
	if n.Kind == manifest.Scalar && n.value == nil {
		n.Set(manifest.Fields{})
	}
	if len(path) == 0 && n.Kind == manifest.Mapping {
		return n
	}
	if len(path) == 0 || n.Kind == manifest.Scalar {
		return nil
	}
	next := n.child(path[0])
	if next == nil && n.Kind == manifest.Sequence {
		return nil
	}
	if next == nil {
		next = &Child{Name: path[0]}
		next.hold(New(manifest.Fields{}))
		n.place(next, mover)
		for mover != nil && len(mover.above) > 0 && mover.above[0].isBlank() {
			next.above, mover.above = append(next.above, mover.above[0]), mover.above[1:]
		}
	}
	return next.Value.make(path[1:], mover)
}

// place adds a child to a mapping. If one of its keys holds mover, the child goes after that key, and after whatever has
// already moved out of it. Otherwise it goes at the end.
func (n *Node) place(child, mover *Child) {
	source := mover
	for source != nil && source.parent != n {
		source = source.parent.owner
	}
	if source == nil {
		n.insert(len(n.Children), child)
		return
	}
	at := source.index() + 1
	for at < len(n.Children) && n.Children[at].movedOutOf == source {
		at++
	}
	child.movedOutOf = source
	n.insert(at, child)
}

// MoveTo puts a key under a path from root, with its text and comments, and removes the mappings that it alone filled.
// It reports whether the place was free.
func (c *Child) MoveTo(root *Node, path manifest.Path) bool {
	from, to := c.parent, root.make(path.Parent(), c)
	if to == nil {
		return false
	}
	if taken := to.child(path.Last()); taken != nil && taken != c {
		return false
	}
	if c.Rename(path.Last()); to == from {
		return true
	}
	moved := *c
	moved.hold(c.Value)
	to.place(&moved, c)
	c.detach()
	to.Children[moved.index()] = c
	*c = moved
	c.hold(c.Value)
	for len(from.Children) == 0 && from.owner != nil && from.owner.parent.Kind == manifest.Mapping {
		from.owner.Remove()
		from = from.owner.parent
	}
	return true
}

// ToPairs turns a mapping into a list of mappings, each with one key's name and its value.
func (n *Node) ToPairs(nameKey, valueKey string) {
	n.Unmerge()
	entries := n.Children
	n.Kind, n.Children, n.raw = manifest.Sequence, nil, ""
	if n.style != manifest.Flow {
		n.layout = layout{}
	}
	for _, entry := range entries {
		name := New(entry.Name)
		if _, isString := parsed(entry.key).(string); isString {
			name.raw, name.fresh, name.Substituted = entry.key, false, strings.Contains(entry.key, "$")
		}
		pair := New(manifest.Fields{{Key: nameKey, Value: name}})
		item := &Child{above: entry.above, below: entry.below, parent: n}
		entry.Name, entry.key, entry.above, entry.below = valueKey, "", nil, nil
		pair.insert(1, entry)
		item.hold(pair)
		n.Children = append(n.Children, item)
	}
}

// SortBy orders a list of mappings by the string under one key.
func (n *Node) SortBy(key string) {
	text := func(item *Child) string { return manifest.String(item.Value.Value(), manifest.Path{key}) }
	slices.SortStableFunc(n.Children, func(a, b *Child) int { return strings.Compare(text(a), text(b)) })
}

func parsed(raw string) any {
	value, _ := manifest.ParseValue(raw)
	return value
}

// Nest moves the node's content one level down, into the last key of a new mapping that starts with other fields.
func (n *Node) Nest(before manifest.Fields, key string) {
	content := *n
	content.alias, content.target = "", nil
	for _, child := range content.Children {
		child.parent = &content
	}
	wrapper := New(before)
	wrapper.Append(key, &content)
	if n.owner != nil {
		n.owner.parent.raw = ""
		wrapper.Children[len(before)].gap = tagOnly(n.owner.gap)
		if strings.Contains(n.owner.gap, "!") {
			n.owner.gap = ""
		}
	}
	n.become(wrapper)
}
