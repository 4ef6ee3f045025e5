package build

import "path/filepath"

// Folder returns the folder whose plain files take the unit's objects before others of the same names.
func (u *Unit) Folder() string { return filepath.Clean(folderOf(u)) }
