naucrates_sources += files('builtin.c', 'cache.c', 'catalog.c', 'comparison.c', 'created.c', 'provider.c', 'relations.c', 'routines.c')
