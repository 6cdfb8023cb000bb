"""How large an input may be. Each limit is far above real use, and input past it is refused."""

# Tables
LONGEST_FIELD = 10_000_000
"""Characters in one cell."""
LONGEST_ROW = 30_000_000
"""Characters in one row of a CSV or JSON file."""
MOST_COLUMNS = 16_384
DEEPEST_JSON = 100
LONGEST_JSON_VALUE = 128_000_000
"""Characters in a JSON value that is read whole. A file that is a list of rows can be of any length."""
LARGEST_DECOMPRESSED = 64 * 2**30
HIGHEST_COMPRESSION = 500
"""How many times its size a file may grow to, once it is past `ALWAYS_DECOMPRESSED` bytes."""
ALWAYS_DECOMPRESSED = 128 * 2**20
LARGEST_WORKBOOK = 2**30
"""Decompressed bytes of a workbook, which is read whole."""
MOST_WORKBOOK_CELLS = 50_000_000

# Annotators' answers
MOST_ANSWER_LABELS = 200
MOST_COUNTED_ANSWERS = 5_000_000
"""The sum of a table of counts, or of a contingency table."""

# Crawling
LARGEST_PAGE = 10 * 2**20
"""Decompressed bytes of one web page."""
MOST_TAGS_IN_A_PAGE = 200_000
LARGEST_INDEX = 64 * 2**20
"""Decompressed bytes of a sitemap, feed, listing or API reply. The sitemap protocol allows 50 MB."""
MOST_PARTS_IN_AN_INDEX = 4_000_000
"""Its XML tags or JSON values, each of which takes far more memory than its bytes."""
LARGEST_CLAIM_FEED = 4 * 2**30
MOST_LISTING_PAGES = 20_000
MOST_REDIRECTS = 10
DEEPEST_SITEMAP_INDEX = 4
LONGEST_RETRY_AFTER = 600
"""Seconds. A site that asks for a longer pause ends the crawl."""
LONGEST_EXCEL_CELL = 32_767
"""Excel counts in UTF-16 units, so an emoji is two."""
