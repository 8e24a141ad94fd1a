-- Run these in the folder that holds crawl/:  duckdb < queries.sql
-- union_by_name lets segments written by different versions of Trawl be read together.

-- How far the crawl has come.
SELECT status, count(*) AS urls
FROM 'crawl/crawldb/current/*.parquet'
GROUP BY status ORDER BY urls DESC, status;

-- The latest title and text of each page.
SELECT url, d.title, left(t.text, 60) AS text
FROM 'crawl/crawldb/current/*.parquet' c
JOIN read_parquet('crawl/segments/*/parse_data/*.parquet', union_by_name = true) d USING (url, segment)
JOIN read_parquet('crawl/segments/*/parse_text/*.parquet', union_by_name = true) t USING (url, segment)
WHERE c.status IN ('fetched', 'notmodified')
ORDER BY url LIMIT 20;

-- Links to URLs that the crawl found broken, also through redirects or marked nofollow, and the pages to mend.
-- A crawl asks for no images, filtered files or fragments: "trawl audit crawl" checks those too.
WITH RECURSIVE urls AS (FROM 'crawl/crawldb/current/*.parquet'),
broken AS (
    SELECT url, http_status FROM urls
    WHERE status = 'gone' OR http_status = 500 OR error LIKE 'redirect loop%'
    UNION
    SELECT urls.url, broken.http_status FROM urls JOIN broken ON urls.location = broken.url
)
SELECT l.to_url AS broken, broken.http_status, l.from_url, l.anchor
FROM read_parquet('crawl/segments/*/outlinks/*.parquet', union_by_name = true) l
JOIN urls page ON page.url = l.from_url AND page.segment = l.segment AND page.signature IS NOT NULL
JOIN broken ON broken.url = l.to_url
ORDER BY ALL;

-- The most linked pages, and what they are called.
SELECT to_url, count(*) AS inlinks, mode(anchor) AS usual_anchor
FROM 'crawl/linkdb/current/*.parquet'
GROUP BY to_url ORDER BY inlinks DESC, to_url LIMIT 10;

-- Why links were not followed.
SELECT rejected, count(*) AS links, min(to_url) AS example
FROM read_parquet('crawl/segments/*/outlinks/*.parquet', union_by_name = true)
WHERE rejected IS NOT NULL
GROUP BY rejected ORDER BY links DESC, rejected;

-- The slowest responses.
SELECT url, elapsed_ms, headers['content-type'] AS content_type
FROM read_parquet('crawl/segments/*/crawl_fetch/*.parquet', union_by_name = true)
WHERE outcome = 'success'
ORDER BY elapsed_ms DESC LIMIT 10;

-- What falls due next.
SELECT url, next_fetch, round(interval_s / 86400, 1) AS interval_days
FROM 'crawl/crawldb/current/*.parquet'
ORDER BY next_fetch LIMIT 10;
