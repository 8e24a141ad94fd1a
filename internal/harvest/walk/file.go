package walk

import (
	"fmt"
	"mime"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/encoding/simplifiedchinese"

	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/content/paging"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/segments"
)

// maxFileRedirects bounds the redirects of a file that the fetcher leaves to the chain.
const maxFileRedirects = 5

// file saves a download. The segment keeps its path in place of its bytes.
func (s *step) file() error {
	content := s.content
	name := fileName(s.state.Name, content.URL, s.reply.Header["content-disposition"], content.ContentType)
	if err := s.checkFile(name); err != nil {
		return err
	}
	saved := filepath.Join(s.folder, name)
	if err := storage.WriteFile(storage.Disk{}, PathOf(s.beside, saved), content.Body); err != nil {
		return fmt.Errorf("cannot save: %w", err)
	}
	content.Body, content.SavedAs = nil, saved
	s.countPage()
	s.sign = wasServed
	s.state.End, s.state.Saved = harveststate.Fetched, saved
	return nil
}

// checkFile finds a notice that has come in place of a file.
func (s *step) checkFile(name string) error {
	body := s.content.Body
	mediaType := document.MediaType("", body)
	switch {
	case len(body) == 0:
		return refused("not the file: it has no bytes")
	case mediaType == "text/html" && !mayBeHTML.MatchString(name):
		return refused("not the file: a web page came in place of %s", name)
	case len(body) <= maxNoticeBytes && (strings.HasPrefix(mediaType, "text/") || strings.Contains(s.content.ContentType, "json")):
		if why := s.refusal(); why != "" {
			return refused("not the file: %s", why)
		}
	}
	return nil
}

// PathOf returns where a saved file lies, for a job file in some folder.
func PathOf(jobFolder, saved string) string {
	if filepath.IsAbs(saved) {
		return saved
	}
	return filepath.Join(jobFolder, saved)
}

// followsToFile takes a file's redirect that a crawl would not: to another host, or past the URL filter.
func (s *step) followsToFile(row segments.Fetch) bool {
	c := s.chain
	isFile := s.state.Kind == harveststate.File && c.route.Purpose() == paging.ForPage
	if !isFile || row.Outcome == segments.Failed || row.Location == "" || c.redirects == maxFileRedirects {
		return false
	}
	c.redirects++
	c.route = s.pager.RouteTo(row.Location, s.watch.someKeyword(), c.route.Token())
	return true
}

var (
	unsafeInName = regexp.MustCompile(`[^\pL\pM\pN_-]+`)
	extension    = regexp.MustCompile(`(?i)(\.tar)?\.[a-z0-9]{1,8}$`)
	// mayBeHTML includes the formats of Office, as which many sites pass off a web page.
	mayBeHTML = regexp.MustCompile(`\.(s?html?|xls|doc)$`)
	// ofProgram matches the extension of what makes a file, and not of the file.
	ofProgram = regexp.MustCompile(`(?i)^\.(php\d?|as[hp]x?|jspx?|do|action|cgi)$`)
	// looseFilename reads what mime refuses, such as a name with spaces and no quotes.
	looseFilename = regexp.MustCompile(`(?i)filename\s*=\s*"?([^";]+)`)
)

// usualExtensions does not vary from machine to machine, as the table of package mime does.
var usualExtensions = map[string]string{
	"application/pdf": ".pdf", "application/zip": ".zip", "application/json": ".json", "application/msword": ".doc",
	"application/vnd.ms-excel": ".xls", "image/gif": ".gif", "image/jpeg": ".jpg", "image/png": ".png", "image/webp": ".webp",
	"text/csv": ".csv", "text/html": ".html", "text/plain": ".txt",
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":       ".xlsx",
	"application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
}

// fileName returns a name that is safe on any system: the letters and digits of the one that the
// site gives, a hash of the link, so that no two links share a name, and an extension.
func fileName(link, landing, disposition, contentType string) string {
	const maxStemBytes = 100
	given := givenName(landing, disposition)
	ext := extension.FindString(given)
	stem := strings.TrimSuffix(given, ext)
	if ext == "" || ofProgram.MatchString(ext) {
		mediaType, _, _ := mime.ParseMediaType(contentType) // one that is not valid gives no extension
		ext = usualExtensions[mediaType]
	}
	stem = unsafeInName.ReplaceAllString(stem, "_")
	stem = strings.Trim(strings.ToValidUTF8(stem[:min(len(stem), maxStemBytes)], ""), "_-")
	return strings.TrimPrefix(fmt.Sprintf("%s-%012x%s", stem, xxh3.HashString(link)>>16, strings.ToLower(ext)), "-")
}

func givenName(landing, disposition string) string {
	name, _, _ := strings.Cut(urlkey.Path(landing), "?")
	name, _, _ = strings.Cut(name, "#")
	if _, params, err := mime.ParseMediaType(disposition); err == nil && params["filename"] != "" {
		name = params["filename"]
	} else if match := looseFilename.FindStringSubmatch(disposition); match != nil {
		name = match[1]
	}
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	if !utf8.ValidString(name) { // as Chinese sites often send it
		name, _ = simplifiedchinese.GB18030.NewDecoder().String(name) // it replaces what it cannot read
	}
	return strings.TrimSpace(name[strings.LastIndexAny(name, `/\`)+1:])
}
