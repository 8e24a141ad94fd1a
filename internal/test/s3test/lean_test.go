package s3test

import (
	"fmt"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
)

func TestALeanCrawlInABucket(t *testing.T) {
	t.Parallel()
	c, _ := newCrawl(t)
	site := testsite.New(t)
	var broken []string
	for i := range 30 {
		broken = append(broken, fmt.Sprintf("/edit?page=%d", i))
	}
	site.Page("/", "home", broken...)
	assert.Contains(t, c.Crawl("--lean", site.URL+"/"), "--lean is holding back 18 URLs")
	assert.Contains(t, c.Crawl(), "Fetched 18 URLs")
	assert.Contains(t, c.Run("patterns", c.Dir), "30 of 31 requests bought nothing new")
	assert.Contains(t, c.Run("check", c.Dir), "no damage")
}
