naucrates_sources += files('aggregate.c', 'column.c', 'conjunction.c', 'distinct.c', 'expression.c', 'histogram.c', 'join.c',
  'metadata.c', 'node.c', 'overlap.c', 'restrict.c', 'storage_order.c', 'strings.c', 'term.c')
