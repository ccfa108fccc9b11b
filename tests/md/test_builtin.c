/* The objects that need no metadata. */
#include "tests/md/catalogs.h"

TEST(the_core_objects_need_no_metadata)
{
    Catalog *catalog = catalog_of(arena, "");

    ck_assert_str_eq(md_type(catalog, TYPE_INT8)->name, "int8");
    ck_assert_uint_eq(md_comparison(catalog, TYPE_INT4, TYPE_INT8, CMP_LE)->oid, 80);
    ck_assert_uint_eq(md_comparison(catalog, TYPE_VARCHAR, TYPE_TEXT, CMP_EQ)->oid, 98);
    ck_assert_str_eq(md_aggregate(catalog, md_type(catalog, TYPE_DATE)->max_aggregate)->name, "max");
    ck_assert_uint_eq(md_aggregate(catalog, 2803)->result_type, TYPE_INT8);
    ck_assert_str_eq(md_function(catalog, 3100)->name, "row_number");
    ck_assert_uint_eq(md_function(catalog, md_cast(catalog, TYPE_INT4, TYPE_NUMERIC)->function)->result_type,
                      TYPE_NUMERIC);
    ck_assert(md_cast(catalog, TYPE_VARCHAR, TYPE_TEXT)->binary && !md_cast(catalog, TYPE_INT8, TYPE_INT4));
    ck_assert(!md_type(catalog, TYPE_TID)->hashable && !md_aggregate(catalog, 2108) &&
              !md_function(catalog, 1));
}

TEST(commutators_and_negators_lead_back)
{
    Catalog *catalog = catalog_of(arena, "");
    int count = 0;

    for (Oid oid = 1; oid < 4000; oid++) {
        const MdOperator *op = md_operator(catalog, oid);

        if (!op)
            continue;
        count++;
        ck_assert_uint_eq(md_operator(catalog, op->commutator)->commutator, oid);
        ck_assert_uint_eq(md_operator(catalog, op->negator)->negator, oid);
        ck_assert(md_is_default_comparison(catalog, op));
    }
    ck_assert_int_ge(count, 180);
}

static void assert_agreement(Catalog *bare, Catalog *dumped, const DxlNode *object)
{
    Oid oid = dxl_oid(object, ATTR_Mdid);

    if (object->tag == DXL_GPDBScalarOp && md_operator(bare, oid)) {
        const MdOperator *ours = md_operator(bare, oid);
        const MdOperator *theirs = md_operator(dumped, oid);

        if (strcmp(ours->name, theirs->name) != 0 || ours->left_type != theirs->left_type ||
            ours->right_type != theirs->right_type ||
            (theirs->commutator && ours->commutator != theirs->commutator) ||
            (theirs->hash_family && ours->hash_family && ours->hash_family != theirs->hash_family))
            ck_abort_msg("%s:%u", object->file, object->line);
    } else if (object->tag == DXL_Type && md_type(bare, oid)) {
        const MdType *ours = md_type(bare, oid);
        const MdType *theirs = md_type(dumped, oid);

        if (ours->length != theirs->length || ours->array_type != theirs->array_type ||
            (theirs->operators[CMP_LT] && ours->operators[CMP_LT] != theirs->operators[CMP_LT]))
            ck_abort_msg("%s:%u", object->file, object->line);
    }
}

TEST(they_agree_with_what_greenplum_dumps)
{
    const char **paths = test_list_files(arena, test_corpus_path(arena, "gp7"), ".mdp");
    Catalog *bare = catalog_of(arena, "");

    for (size_t i = 0; paths[i]; i++) {
        Arena scratch = { .task = arena->task };
        Minidump dump = { 0 };

        if (i % CORPUS_STRIDE)
            continue;
        minidump_add_file(&scratch, &dump, paths[i]);

        Catalog *dumped = catalog_open(&scratch, NULL, md_provider_of_minidump(&scratch, &dump));
        for (uint32_t j = 0; j < dump.metadata.count; j++)
            assert_agreement(bare, dumped, dump.metadata.items[j]);
        arena_release(&scratch);
    }
}
