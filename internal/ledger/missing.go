package ledger

// IsMissingTable reports whether a write failed because the table does not exist.
func IsMissingTable(err error) bool { return missing(err) }
