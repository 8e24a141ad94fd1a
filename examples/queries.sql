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

-- Broken links, and the pages to mend.
SELECT l.to_url AS broken, c.http_status, l.from_url, l.anchor
FROM 'crawl/linkdb/current/*.parquet' l
JOIN 'crawl/crawldb/current/*.parquet' c ON c.url = l.to_url
WHERE c.status IN ('gone', 'failed')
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
