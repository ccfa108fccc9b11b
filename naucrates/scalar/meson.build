naucrates_sources += files()
