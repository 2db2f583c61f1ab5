"""The largest input that is accepted. Each limit is checked before the memory is taken."""

FILE_BYTES = 4 * 2**30
CLASSES = 25_000  # of a table, which covers ImageNet-21k
MATRIX_CLASSES = 5_000  # where every cell of the confusion matrix is held: for boxes, label images and CSV files
BOX_PAIRS = 200_000_000
PHOTO_PIXELS = 170_000_000
KEYPOINTS = 1_000  # of one object
OUTLINE_PIXELS = (
    5_000_000  # the length of all the polygons of one mask, which COCO's rasteriser walks in fifths of a pixel
)
MAGNITUDE = 1e100  # of a quantity or a coordinate: its square must not overflow
FOLDER_FILES = 2_000_000
FOLDERS = 50_000  # in a project
NESTING = 100  # of XML, YAML and JSON
XML_BYTES = 2**30  # its tree takes many times the file's size
NAMES_BYTES = 2**21  # of a data.yaml or a list of class names
UNPACKED_BYTES = 4 * 2**30  # of a gzipped file, a workbook, an .npz archive, Parquet or Feather
JSON_TABLE_BYTES = 2**30  # its objects take many times the file's size
COLUMNS = 26_000  # a score for each class, and some more
CELLS = 1_000_000_000
SHEET_CELLS = 50_000_000  # between a sheet's first and last filled cell
RUNS = 200  # in one table
WEIGHT = 1e30  # the fourth power of their sum must not overflow
WORKSPACE_BYTES = 2**26
TAG_LETTERS = 100
