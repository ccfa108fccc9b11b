naucrates_sources += files('minidump.c', 'node.c', 'reader.c', 'validate.c', 'value.c', 'vocabulary.c', 'writer.c')
