naucrates_sources += files('frame.c', 'minidump.c', 'node.c', 'reader.c', 'validate.c', 'value.c', 'vocabulary.c', 'writer.c')
