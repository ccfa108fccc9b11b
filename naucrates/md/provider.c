#include "naucrates/md/provider.h"

#include "gpos/hash.h"
#include "naucrates/datum/datum.h"
#include "naucrates/dxl/grammar.h"
#include "naucrates/md/decode.h"

typedef struct Listing Listing;
struct Listing {
    DxlTag tag;
    Mdid mdid;
    const DxlNode *element;
    Listing *other_version;
};

/* Both map an object to an element: to its own, and to one that names it. */
typedef struct Directory {
    HashSet objects, mentions;
} Directory;

DxlTag md_request_tag(const DxlNode *node)
{
    DxlTag tag = node->tag == DXL_Defect ? dxl_tag_named(dxl_text(node, ATTR_Name)) : node->tag;

    if (tag == DXL_ExternalRelation || tag == DXL_CTASRelation)
        return DXL_Relation;
    return tag == DXL_ArrayCoerceCast ? DXL_MDCast : tag;
}

static uint32_t hash_of(const Listing *listing)
{
    return hash_mix(listing->tag, (uint64_t)listing->mdid.second << 32 | listing->mdid.oid);
}

/* Dumps mix kind 0 with the newer kinds, so the tag stands in for the kind. A CTAS target's number is no oid.
 */
static bool is_same_object(const void *item, const void *key)
{
    const Listing *a = item;
    const Listing *b = key;

    return a->tag == b->tag && a->mdid.oid == b->mdid.oid && a->mdid.second == b->mdid.second &&
           a->mdid.comparison == b->mdid.comparison &&
           (a->mdid.kind == MDID_CTAS) == (b->mdid.kind == MDID_CTAS);
}

static Listing *find_listing(const HashSet *set, DxlTag tag, Mdid mdid)
{
    Listing key = { tag, mdid };

    return hash_set_find(set, hash_of(&key), is_same_object, &key);
}

static void enter(Arena *arena, HashSet *set, DxlTag tag, Mdid mdid, const DxlNode *element)
{
    Listing *first = find_listing(set, tag, mdid);
    Listing *listing = arena_copy(arena, &(Listing){ tag, mdid, element }, sizeof *listing);

    if (first) {
        listing->other_version = first->other_version;
        first->other_version = listing;
    } else {
        hash_set_add(arena, set, hash_of(listing), listing);
    }
}

static const DxlNode *find_object(const Directory *directory, DxlTag tag, Mdid mdid)
{
    const Listing *first = find_listing(&directory->objects, tag, mdid);

    for (const Listing *listing = first; listing; listing = listing->other_version)
        if (listing->mdid.major == mdid.major && listing->mdid.minor == mdid.minor)
            return listing->element;
    return first ? first->element : NULL;
}

static void mention(Arena *arena, Directory *directory, DxlTag tag, Oid oid, const DxlNode *element)
{
    if (oid && !find_listing(&directory->mentions, tag, mdid_of_oid(oid)))
        enter(arena, &directory->mentions, tag, mdid_of_oid(oid), element);
}

static void enter_mentions(Arena *arena, Directory *directory, const DxlNode *element)
{
    Comparison own = element->tag == DXL_GPDBScalarOp ? md_comparison_of(element) : CMP_OTHER;

    if (element->tag == DXL_Type) {
        for (Comparison comparison = CMP_EQ; comparison < CMP_COUNT; comparison++)
            mention(arena, directory, DXL_GPDBScalarOp,
                    md_child_oid(element, md_comparison_spellings[comparison].type_member), element);
        mention(arena, directory, DXL_GPDBAgg, md_child_oid(element, DXL_MinAgg), element);
        mention(arena, directory, DXL_GPDBAgg, md_child_oid(element, DXL_MaxAgg), element);
    } else if (own != CMP_OTHER && dxl_text_is(element, ATTR_Name, md_comparison_spellings[own].symbol)) {
        /* For any other name we could not guess the names of its relatives. */
        mention(arena, directory, DXL_GPDBScalarOp, md_child_oid(element, DXL_Commutator), element);
        mention(arena, directory, DXL_GPDBScalarOp, md_child_oid(element, DXL_InverseOp), element);
    }
}

static void add_oid(Arena *arena, DxlNode *parent, DxlTag tag, Oid oid)
{
    if (oid)
        dxl_set_oid(arena, dxl_add_new(arena, parent, tag), ATTR_Mdid, oid);
}

static const DxlNode *operator_element(Arena *arena, const MdOperator *op)
{
    DxlNode *node = dxl_new(arena, DXL_GPDBScalarOp);

    dxl_set_oid(arena, node, ATTR_Mdid, op->oid);
    dxl_set_text(arena, node, ATTR_Name, md_comparison_spellings[op->comparison].symbol);
    dxl_set_text(arena, node, ATTR_ComparisonType, md_comparison_spellings[op->comparison].type);
    dxl_set_flag(arena, node, ATTR_ReturnsNullOnNullInput, op->strict);
    add_oid(arena, node, DXL_LeftType, op->left_type);
    add_oid(arena, node, DXL_RightType, op->right_type);
    add_oid(arena, node, DXL_ResultType, TYPE_BOOL);
    add_oid(arena, node, DXL_Commutator, op->commutator);
    add_oid(arena, node, DXL_InverseOp, op->negator);
    add_oid(arena, node, DXL_HashOpfamily, op->hash_family);
    add_oid(arena, node, DXL_LegacyHashOpfamily, op->legacy_hash_family);

    DxlNode *families = dxl_add_new(arena, node, DXL_Opfamilies);
    for (uint32_t i = 0; i < op->families.count; i++)
        add_oid(arena, families, DXL_Opfamily, op->families.items[i]);
    return node;
}

/* Index methods take every member of a b-tree family to be strict. */
static const DxlNode *operator_of_type(Arena *arena, Oid oid, const MdType *type)
{
    Comparison comparison = CMP_EQ;

    while (type->operators[comparison] != oid)
        comparison++;

    bool is_equality = comparison == CMP_EQ;
    return operator_element(arena,
                            &(MdOperator){
                                .oid = oid,
                                .comparison = comparison,
                                .left_type = type->oid,
                                .right_type = type->oid,
                                .commutator = type->operators[md_comparison_spellings[comparison].commuted],
                                .negator = type->operators[md_comparison_spellings[comparison].negated],
                                .strict = true,
                                .hash_family = is_equality ? type->distribution_family : 0,
                                .legacy_hash_family = is_equality ? type->legacy_distribution_family : 0,
                                .families = { &type->partition_family, comparison != CMP_NE },
                            });
}

/* A family holds an operator's commutator, and its negator too unless one of the two is <>. */
static const DxlNode *relative_of_operator(Arena *arena, Oid oid, const DxlNode *element)
{
    Oid known = dxl_oid(element, ATTR_Mdid);
    Comparison comparison = md_comparison_of(element);
    bool commuted = md_child_oid(element, DXL_Commutator) == oid;
    MdOperator op = {
        .oid = oid,
        .left_type = md_child_oid(element, commuted ? DXL_RightType : DXL_LeftType),
        .right_type = md_child_oid(element, commuted ? DXL_LeftType : DXL_RightType),
        .strict = dxl_flag(element, ATTR_ReturnsNullOnNullInput),
    };

    if (commuted) {
        op.comparison = md_comparison_spellings[comparison].commuted;
        op.commutator = known;
        op.hash_family = md_child_oid(element, DXL_HashOpfamily);
        op.legacy_hash_family = md_child_oid(element, DXL_LegacyHashOpfamily);
    } else {
        op.comparison = md_comparison_spellings[comparison].negated;
        op.negator = known;
    }
    if (comparison != CMP_NE && op.comparison != CMP_NE)
        op.families = md_child_oids(arena, element, DXL_Opfamilies);
    return operator_element(arena, &op);
}

static const DxlNode *extremum_of_type(Arena *arena, Oid oid, const DxlNode *type)
{
    DxlNode *node = dxl_new(arena, DXL_GPDBAgg);

    dxl_set_oid(arena, node, ATTR_Mdid, oid);
    dxl_set_text(arena, node, ATTR_Name, md_child_oid(type, DXL_MinAgg) == oid ? "min" : "max");
    dxl_set_flag(arena, node, ATTR_IsRepSafe, true);
    add_oid(arena, node, DXL_ResultType, dxl_oid(type, ATTR_Mdid));
    add_oid(arena, node, DXL_IntermediateResultType, dxl_oid(type, ATTR_Mdid));
    return node;
}

static const DxlNode *fetch(void *context, Arena *arena, DxlTag tag, Mdid mdid)
{
    const Directory *directory = context;
    const DxlNode *element = find_object(directory, tag, mdid);
    const Listing *mentioned = element ? NULL : find_listing(&directory->mentions, tag, mdid);

    if (!mentioned || md_builtin(arena, tag, mdid)) /* the catalog knows a built-in object better */
        return element;
    if (tag == DXL_GPDBAgg)
        return extremum_of_type(arena, mdid.oid, mentioned->element);
    if (mentioned->element->tag == DXL_Type)
        return operator_of_type(arena, mdid.oid, md_decode_type(arena, NULL, mentioned->element));
    return relative_of_operator(arena, mdid.oid, mentioned->element);
}

MdProvider md_provider_of_minidump(Arena *arena, const Minidump *dump)
{
    Directory *directory = ARENA_NEW(arena, Directory);

    for (uint32_t i = 0; i < dump->metadata.count; i++) {
        const DxlNode *element = dump->metadata.items[i];

        enter(arena, &directory->objects, md_request_tag(element), dxl_mdid(element, ATTR_Mdid), element);
        enter_mentions(arena, directory, element);
    }
    return (MdProvider){ fetch, directory };
}
