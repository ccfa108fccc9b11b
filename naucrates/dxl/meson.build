naucrates_sources += files('frame.c', 'minidump.c', 'node.c', 'reader.c', 'rollup.c', 'validate.c', 'value.c',
  'vocabulary.c', 'writer.c')
