emit_sources = files(
  'dispatch.c',
  'emit.c',
  'enforcers.c',
  'joins.c',
  'nodes.c',
  'operators.c',
  'scans.c',
  'selectors.c',
  'writes.c',
)
