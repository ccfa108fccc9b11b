naucrates_sources += files('builtin.c', 'cache.c', 'catalog.c', 'comparison.c', 'provider.c', 'relations.c', 'routines.c')
