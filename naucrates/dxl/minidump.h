/* The inputs of one optimization, gathered from one minidump or from several documents. */
#pragma once

#include "naucrates/dxl/node.h"

enum { DEFAULT_SEGMENTS = 2, MAX_SEGMENTS = 10000 };

/* A zeroed Minidump is empty. What no document supplied is NULL. */
typedef struct Minidump {
    const DxlNode *query;
    const DxlNode *plan;              /* the recorded plan; NULL also when it is faulty */
    VECTOR(const DxlNode *) metadata; /* the objects inside every Metadata element */
    const DxlNode *config;            /* OptimizerConfig */
    const DxlNode *trace_flags;       /* these two may stand inside OptimizerConfig or beside it */
    const DxlNode *plan_hint;
    const DxlNode *search_strategy;
    VECTOR(const DxlNode *) settings;    /* Setting elements: the overrides of the run that wrote the dump */
    VECTOR(const DxlNode *) evaluations; /* Evaluation elements: constants that its host computed */
    const char *comment;                 /* usually the query's SQL */
    const char *stacktrace;              /* why the run that wrote the dump failed */
    const char *file;                    /* the first document's name */

    const DxlNode *plan_defect; /* why `plan` is NULL although a document held one */
    Dialect dialect;            /* detected from all that was added so far */
    uint32_t segments;          /* 2 unless the configuration says otherwise */
} Minidump;

/* Each adds a document: a DXLMessage, or any one of the elements above. A second query is an error. Of two
 * plans, configurations or strategies the later wins. */
void minidump_add(Arena *arena, Minidump *dump, const DxlNode *root); /* a valid tree, which is borrowed */
void minidump_add_text(Arena *arena, Minidump *dump, const char *name, const char *bytes, size_t length);
void minidump_add_file(Arena *arena, Minidump *dump, const char *path); /* "-" is standard input */

/* This child of OptimizerConfig, or NULL. */
const DxlNode *minidump_config_part(const Minidump *dump, DxlTag tag);

/* These raise ERROR_INPUT, with the cause, when there is none. */
const DxlNode *minidump_require_query(Task *task, const Minidump *dump);
const DxlNode *minidump_require_plan(Task *task, const Minidump *dump);

/* Everything as one DXLMessage. */
const DxlNode *minidump_to_tree(Arena *arena, const Minidump *dump);

/* "classic", "gp6", "gp7" or "postgres". */
const char *dialect_name(Dialect dialect);
/* Also knows "gp5" and "cloudberry". Returns false for an unknown name. */
bool dialect_from_name(const char *name, Dialect *dialect);
