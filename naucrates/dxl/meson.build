naucrates_sources += files('node.c')
