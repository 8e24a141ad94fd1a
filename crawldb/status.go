package crawldb

// Status is the stored state of a URL.
type Status string

// The values of the status column.
const (
	Unfetched   Status = "unfetched"
	Fetched     Status = "fetched"
	NotModified Status = "notmodified"
	RedirTemp   Status = "redir_temp"
	RedirPerm   Status = "redir_perm"
	Gone        Status = "gone"
	Denied      Status = "denied"
	Failed      Status = "failed"
	Duplicate   Status = "duplicate"
)

// Live reports whether a URL in this state is a page that is still there.
func (s Status) Live() bool {
	return s == Fetched || s == NotModified || s == Duplicate
}
