/* Tables from and to CSV files, as `COPY ... (FORMAT csv, HEADER)` writes them. See docs/executor.md. */
#pragma once

#include "executor/database.h"

/* Adds the relation's table, filled from DIRECTORY/NAME.csv and partitioned as DIRECTORY/NAME.layout says,
 * if there is such a file. `reads` has a flag per place, or is NULL for all: a column that is not read may
 * be missing from the file, and may be left NULL. */
Table *load_table(Database *database, const MdRelation *relation, const char *directory, const bool *reads);

bool load_has_table(Arena *arena, const MdRelation *relation, const char *directory);

/* Adds the rows of CSV text to a table. `file` names it in errors, and is borrowed by them. */
void load_csv(Arena *arena, Table *table, const bool *reads, const char *file, const char *text,
              size_t length);

/* Writes the files from which load_table() makes the same table. */
void save_table(Arena *arena, const Table *table, const char *directory);

/* A file has the columns that are not dropped, and of the system columns only oid. */
bool csv_holds_column(const MdColumn *column);

/* A header, and the rows that the table has; for one that DML wrote replica by replica, those of the first.
 */
void csv_append_table(Text *out, const Table *table);

/* Append one CSV record, with its line end. */
void csv_append_names(Text *out, const char *const *names, uint32_t count);
void csv_append_values(Text *out, const SqlValue *values, uint32_t count);
