naucrates_sources += files('aggregate.c', 'column.c', 'conjunction.c', 'distinct.c', 'expression.c', 'histogram.c', 'join.c',
  'metadata.c', 'node.c', 'overlap.c', 'restrict.c', 'strings.c', 'term.c')
