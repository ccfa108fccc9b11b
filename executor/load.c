/* A table's files in a data folder. */
#include "executor/load.h"

#include <glib.h>

typedef struct TableFiles {
    Database *database;
    const MdRelation *relation;
    const bool *reads;
    const char *csv, *layout; /* paths; the layout's may be NULL */
    char *contents;           /* of the file being read */
    Table *table;
} TableFiles;

/* A slash in a table's name must not lead out of the folder. */
static const char *file_name(Arena *arena, const MdRelation *relation, const char *extension)
{
    Text name = { .arena = arena };

    for (const char *at = relation->name; *at; at++) {
        if (*at == '/')
            text_append(&name, "%2F");
        else
            text_append_char(&name, *at);
    }
    text_append(&name, extension);
    return text_string(&name);
}

/* The path of the file of that name, or else of the only one that differs in letter case; or NULL. */
static const char *find_file(Arena *arena, const char *directory, const char *name)
{
    const char *path = arena_printf(arena, "%s/%s", directory, name);
    char *spelling = arena_strdup(arena, name);
    int matches = 0;

    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return path;

    GDir *folder = g_dir_open(directory, 0, NULL);
    for (const char *entry; folder && (entry = g_dir_read_name(folder));)
        if (g_ascii_strcasecmp(entry, name) == 0 && !matches++)
            g_strlcpy(spelling, entry, strlen(name) + 1);
    if (folder)
        g_dir_close(folder);
    return matches == 1 ? arena_printf(arena, "%s/%s", directory, spelling) : NULL;
}

static _Noreturn void raise_fault(Task *task, GError *fault)
{
    Error error = { .kind = ERROR_INPUT };

    g_strlcpy(error.message, fault->message, sizeof error.message);
    g_error_free(fault);
    gpos_rethrow(task, &error);
}

static size_t read_file(TableFiles *files, const char *path)
{
    GError *fault = NULL;
    size_t length;

    g_free(g_steal_pointer(&files->contents));
    if (!g_file_get_contents(path, &files->contents, &length, &fault))
        raise_fault(files->database->arena->task, fault);
    return length;
}

static void load_files(void *argument)
{
    TableFiles *files = argument;
    Arena *arena = files->database->arena;
    const PartitionLayout *layout = NULL;

    if (files->layout) {
        size_t length = read_file(files, files->layout);

        layout = partition_layout_parse(arena, files->relation, files->layout, files->contents, length);
    }
    files->table = database_add_table(files->database, files->relation, layout);

    size_t length = read_file(files, files->csv);
    load_csv(arena, files->table, files->reads, files->csv, files->contents, length);
}

static bool takes_layout_file(const MdRelation *relation)
{
    return relation->partition_columns.count && !relation->partitions.count;
}

bool load_has_table(Arena *arena, const MdRelation *relation, const char *directory)
{
    return find_file(arena, directory, file_name(arena, relation, ".csv"));
}

Table *load_table(Database *database, const MdRelation *relation, const char *directory, const bool *reads)
{
    Arena *arena = database->arena;
    const char *name = file_name(arena, relation, ".csv");
    TableFiles files = { database, relation, reads, find_file(arena, directory, name) };
    Error error;

    if (!files.csv)
        gpos_raise(arena->task, ERROR_INPUT, "there is no file %s/%s for table \"%s\"", directory, name,
                   relation->name);
    if (takes_layout_file(relation))
        files.layout = find_file(arena, directory, file_name(arena, relation, ".layout"));

    bool succeeded = gpos_try(arena->task, load_files, &files, &error);
    g_free(files.contents);
    if (!succeeded)
        gpos_rethrow(arena->task, &error);
    return files.table;
}

static void write_file(const Text *text, const char *directory, const char *name)
{
    GError *fault = NULL;

    if (!g_file_set_contents(arena_printf(text->arena, "%s/%s", directory, name), text_string(text),
                             (gssize)text->length, &fault))
        raise_fault(text->arena->task, fault);
}

void save_table(Arena *arena, const Table *table, const char *directory)
{
    Text rows = { .arena = arena }, layout = { .arena = arena };

    csv_append_table(&rows, table);
    write_file(&rows, directory, file_name(arena, table->relation, ".csv"));
    if (!takes_layout_file(table->relation))
        return;
    partition_layout_format(&layout, table->relation, table->layout);
    write_file(&layout, directory, file_name(arena, table->relation, ".layout"));
}
