# Use it with: trawl crawl URL --conf examples/plugin-starlark

def normalize(url):
    """A folder's index.html is the folder."""
    return re.sub(r"/index\.html$", "/", url)

def filter(url):
    return not re.search(r"/(tag|print)/", url)

# The table is named after this file: records.headings.
FIELDS = {"url": "url", "position": "int", "heading": "text"}
KEY = ["url", "position"]

def extract(page):
    return [
        {"url": page.url, "position": i + 1, "heading": h.text}
        for i, h in enumerate(page.select("h1, h2"))
    ]
