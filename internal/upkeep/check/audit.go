package check

import (
	"context"

	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/text/shell"
)

// audit checks the report of trawl audit. The answers that an audit remembers need no
// check, as the next one asks again for any that it cannot read.
func (c *checker) audit(ctx context.Context) error {
	folder := auditstore.Of(c.store, c.dir)
	in := &inspection{store: c.store}
	report, err := folder.Latest()
	if err := in.take(err); err != nil {
		return err
	}
	if report != nil {
		read := table.VerifierOf(auditstore.FindingSchema())
		in.files = []file{{name: folder.FindingsPath(report), bytes: report.Findings.Bytes, read: read}}
		if err := in.read(ctx); err != nil {
			return err
		}
		c.count(in)
		// An audit that has ended meanwhile has replaced the file.
		if later, _ := folder.Latest(); later != nil && later.Findings != report.Findings {
			return nil
		}
	}
	c.damage("make the report again: "+shell.Command("audit", c.Dir), in.findings...)
	return nil
}
