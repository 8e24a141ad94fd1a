package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/trawltest"
)

func TestADayOfEditsToRealApplications(t *testing.T) {
	t.Parallel()
	apps := testenv.Apps(t)
	t.Run("learn", func(t *testing.T) { learnFromApplications(t, apps) })
	sites := []struct {
		url string
		// article matches an article's path, and captures its name.
		article string
		want    []string
		// listing matches the other pages whose own content the edits change.
		listing string
		crawl   *trawltest.Crawl
	}{
		{
			url: apps.Blog, crawl: trawltest.New(t),
			article: `^\d{4}/\d\d/([^/]+)/$`,
			want:    []string{"added moving", "changed notice-2", "changed notice-30", "removed notice-20"},
			listing: `^(|\d{4}/\d\d/|author/admin/|category/(team-0|uncategorized)/|tag/tag6/)(page/\d/)?$`,
		},
		{
			url: apps.Wiki, crawl: trawltest.New(t),
			article: `^index\.php\?title=([^:&]+)$`,
			want:    []string{"added Moving", "changed Notice_2", "changed Notice_30", "removed Notice_20"},
			listing: `[=/:](Moving|Notice[_+](2|20|30))(&|$)|=Category:Team_0|=Special:(RecentChanges|Categories)$`,
		},
	}
	for _, s := range sites {
		s.crawl.Crawl(s.url)
	}
	auditBlog(t, sites[0].crawl, apps.Blog)
	apps.Edit()
	for _, s := range sites {
		s.crawl.Advance(time.Minute)
		s.crawl.Crawl("--all")
		article, listing := regexp.MustCompile(s.article), regexp.MustCompile(s.listing)
		var articles []string
		listed := listChanges(s.crawl, "--diff")
		for _, c := range listed.Changes {
			path := strings.TrimPrefix(c.URL, s.url)
			if match := article.FindStringSubmatch(path); match != nil {
				articles = append(articles, c.Change+" "+match[1])
			} else if !listing.MatchString(path) {
				t.Errorf("%s %s\n%s%s", c.Change, c.URL, c.Diff, c.Note)
			}
		}
		slices.Sort(articles)
		assert.Equal(t, "the articles of "+s.url, articles, s.want)
		t.Logf("%s: of %d URLs, %d added, %d changed and %d removed", s.url, len(s.crawl.Records()), listed.Added, listed.Changed, listed.Removed)
	}
}
