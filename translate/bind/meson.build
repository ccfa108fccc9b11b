bind_sources = files(
  'columns.c',
  'hints.c',
  'operators.c',
  'projections.c',
  'set_operations.c',
  'statement.c',
  'tables.c',
)
