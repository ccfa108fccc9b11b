/* What a minidump's metadata says, and what follows from it. */
#include "tests/md/catalogs.h"

#define TYPE(oid, equals, less)                                                                        \
    "<Type Mdid='" oid                                                                                 \
    "' Name='t'><DistrOpfamily Mdid='71'/><PartOpfamily Mdid='70'/><EqualityOp Mdid='" equals "'/>"    \
    "<InequalityOp Mdid='" equals "9'/><LessThanOp Mdid='" less "'/><GreaterThanOp Mdid='" less "9'/>" \
    "<MinAgg Mdid='" oid "1'/><MaxAgg Mdid='" oid "2'/></Type>"
#define OPERATOR(oid, name, comparison, family, relatives)                               \
    "<GPDBScalarOp Mdid='" oid "' Name='" name "' ComparisonType='" comparison           \
    "' ReturnsNullOnNullInput='true'>"                                                   \
    "<LeftType Mdid='50000'/><RightType Mdid='60000'/><ResultType Mdid='16'/>" relatives \
    "<Opfamilies><Opfamily Mdid='" family "'/></Opfamilies></GPDBScalarOp>"
#define TWO_TYPES TYPE("50000", "50010", "50020") TYPE("60000", "60010", "60020")
#define TABLE(element, mdid, name) \
    "<" element " Mdid='" mdid "' Name='" name "' DistributionPolicy='Random'><Columns/></" element ">"

TEST(an_object_is_found_by_version_and_under_any_kind)
{
    Catalog *catalog =
        catalog_of(arena, TABLE("CTASRelation", "5.1.1.0", "target") TABLE("Relation", "0.1.1.0", "first")
                              TABLE("Relation", "0.1.1.1", "second"));

    ck_assert_str_eq(md_relation(catalog, RELATION_MDID(1))->name, "first");
    ck_assert_str_eq(md_relation(catalog, (Mdid){ 1, .major = 1, .minor = 1 })->name, "second");
    ck_assert_str_eq(md_relation(catalog, (Mdid){ 1, .major = 9 })->name, "first");
    ck_assert_str_eq(md_relation(catalog, (Mdid){ 1, .major = 1, .kind = MDID_CTAS })->name, "target");
    ck_assert(!md_relation(catalog, RELATION_MDID(2)) && !md_relation(catalog, (Mdid){ 0 }) &&
              !md_type(catalog, 1));
}

TEST(a_type_implies_its_comparisons_and_extremes)
{
    Catalog *catalog = catalog_of(arena, TWO_TYPES);
    const MdOperator *less = md_comparison(catalog, 50000, 50000, CMP_LT);
    const MdOperator *equals = md_operator(catalog, 50010);

    ck_assert(less->oid == 50020 && less->commutator == 500209 && !less->negator && less->strict &&
              !less->hash_family);
    ck_assert(equals->negator == 500109 && equals->hash_family == 71 && equals->families.items[0] == 70);
    ck_assert_uint_eq(md_operator(catalog, 500109)->families.count, 0);
    ck_assert(md_is_default_comparison(catalog, less) && !md_comparison(catalog, 50000, 50000, CMP_LE));
    ck_assert_str_eq(md_aggregate(catalog, 500002)->name, "max");
    ck_assert_uint_eq(md_aggregate(catalog, 500001)->result_type, 50000);
}

TEST(an_operator_implies_its_commutator_and_negator)
{
    Catalog *catalog =
        catalog_of(arena, OPERATOR("1", "&lt;", "LT", "70", "<Commutator Mdid='2'/><InverseOp Mdid='3'/>")
                              OPERATOR("4", "~&lt;~", "LT", "72", "<Commutator Mdid='5'/>"));
    const MdOperator *commutator = md_operator(catalog, 2);
    const MdOperator *negator = md_operator(catalog, 3);

    ck_assert(commutator->comparison == CMP_GT && commutator->left_type == 60000 &&
              commutator->commutator == 1);
    ck_assert(negator->comparison == CMP_GE && negator->left_type == 50000 && negator->negator == 1);
    ck_assert_str_eq(negator->name, ">=");
    ck_assert_msg(!md_operator(catalog, 5), "its name is unknown");
}

TEST(two_types_compare_by_default_only_within_their_own_family)
{
    Catalog *catalog = catalog_of(
        arena,
        TWO_TYPES OPERATOR("1", "=", "Eq", "70", "<InverseOp Mdid='2'/>") OPERATOR("3", "=", "Eq", "99", "")
            OPERATOR("4", "&lt;&gt;", "NEq", "70",
                     "") "<MDScalarComparison Mdid='4.50000.1.0;60000.1.0;0' OperatorMdid='1'/>");

    ck_assert_uint_eq(md_comparison(catalog, 50000, 60000, CMP_EQ)->oid, 1);
    ck_assert(!md_comparison(catalog, 50000, 60000, CMP_LT) &&
              !md_comparison(catalog, 50000, 60000, CMP_OTHER));
    ck_assert(md_is_default_comparison(catalog, md_operator(catalog, 1)));
    ck_assert(md_is_default_comparison(catalog, md_operator(catalog, 2)));
    ck_assert(!md_is_default_comparison(catalog, md_operator(catalog, 3)));
    ck_assert(!md_is_default_comparison(catalog, md_operator(catalog, 4)) &&
              !md_is_default_comparison(catalog, NULL));
}

TEST(a_comparison_that_depends_on_the_time_zone_is_no_default)
{
    Catalog *catalog = catalog_of(arena, "");
    MdOperator op = *md_comparison(catalog, TYPE_DATE, TYPE_TIMESTAMP, CMP_LT);

    ck_assert(md_is_default_comparison(catalog, &op));
    op.right_type = TYPE_TIMESTAMPTZ;
    ck_assert(!md_is_default_comparison(catalog, &op));
}
