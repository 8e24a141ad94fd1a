package versioned

// VersionDir returns the folder of a version of the store in root.
func VersionDir(root string, version int) string {
	return versionDir(root, version)
}
