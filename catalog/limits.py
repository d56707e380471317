"""How much a file may hold. docs/importing.md states the same numbers."""

MEGABYTE = 1024 * 1024

FILE_BYTES = 1024 * MEGABYTE
UNPACKED_BYTES = 2048 * MEGABYTE
ROWS = 2_000_000
COLUMNS = 500
ROWS_ABOVE_HEADER = 50
ROW_LENGTH = 1_000_000
NESTING = 32
XML_NAMES = 10_000
WORKBOOK_PARTS = 10_000
WORKBOOK_STYLES = 100_000
WORKBOOK_TEXTS = 20_000_000

# Indexed text stays short enough for PostgreSQL's index even at four bytes a character.
NAME_LENGTH = 200
CATEGORY_PATH_LENGTH = 600
CATEGORY_DEPTH = 12
CATEGORIES = 50_000
TITLE_LENGTH = 1_000
DESCRIPTION_LENGTH = 100_000
VALUE_LENGTH = 10_000

# SQLite keeps decimals as doubles, which are exact to 15 digits.
PRICE_DIGITS = 15
PRICE_DECIMALS = 4
DELIVERY_DAYS = 999

# docs/administering.md states these. They hold for each word list in each place.
LISTED_WORDS = 1_000
WORD_LENGTH = 60

# docs/importing.md states these.
PHOTOS_PER_OFFER = 11
PHOTO_BYTES = 20 * MEGABYTE
PHOTO_PIXELS = 64_000_000
PHOTO_SECONDS = 30
