/* Plans as XML text, put together by macros. Every column is an int4, and there are three segments. */
#pragma once

#define INT4 "'0.23.1.0'"
#define PROPERTIES "<Properties><Cost/></Properties>"
#define ALL_SEGMENTS "0,1,2"

#define COL(id) "<Ident ColId='" #id "' ColName='c' TypeMdid=" INT4 "/>"
#define INT(value) "<ConstValue TypeMdid=" INT4 " Value='" #value "'/>"
#define NULL_INT "<ConstValue TypeMdid=" INT4 " IsNull='true'/>"
#define BOOL(value) "<ConstValue TypeMdid='0.16.1.0' Value='" value "'/>"
#define YES BOOL("true")
#define COMPARE(oid, a, b) \
    "<Comparison ComparisonOperator='?' OperatorMdid='0." #oid ".1.0'>" a b "</Comparison>"
#define EQ(a, b) COMPARE(96, a, b)
#define NE(a, b) COMPARE(518, a, b)
#define LT(a, b) COMPARE(97, a, b)
#define GT(a, b) COMPARE(521, a, b)
#define GE(a, b) COMPARE(525, a, b)
#define SAME(a, b) "<Not><IsDistinctFrom OperatorMdid='0.96.1.0'>" a b "</IsDistinctFrom></Not>"
#define DIVIDE(a, b) "<OpExpr OperatorName='/' OperatorMdid='0.528.1.0'>" a b "</OpExpr>"
#define SERIES(a, b) "<FuncExpr FuncId='0.1067.1.0' FuncRetSet='true' TypeMdid=" INT4 ">" a b "</FuncExpr>"
#define IF(test, a, b) "<If TypeMdid=" INT4 ">" test a b "</If>"

/* Items of a ProjList. */
#define AS(id, value) "<ProjElem ColId='" #id "' Alias='c" #id "'>" value "</ProjElem>"
#define P(id) AS(id, COL(id))

#define PROJECTS(out) PROPERTIES "<ProjList>" out "</ProjList>"
#define FILTERS(out, filter) PROJECTS(out) "<Filter>" filter "</Filter>"
#define NODE(tag, attributes, children) "<" #tag " " attributes ">" children "</" #tag ">"

/* A table's columns a, b, ctid and gp_segment_id get the ids n1, n2, n3 and n4. */
#define DESCRIBED(n, id, attno, name, type) \
    "<Column ColId='" #n #id "' Attno='" #attno "' ColName='" name "' TypeMdid=" type "/>"
#define TABLE(oid, n)                                                                             \
    "<TableDescriptor Mdid='0." oid ".1.0' TableName='t'><Columns>" DESCRIBED(n, 1, 1, "a", INT4) \
        DESCRIBED(n, 2, 2, "b", INT4) DESCRIBED(n, 3, -1, "ctid", "'0.27.1.0'")                   \
            DESCRIBED(n, 4, -8, "gp_segment_id", INT4) "</Columns></TableDescriptor>"
#define AB(n) P(n##1) P(n##2)
#define SCAN_WHERE(oid, n, filter) NODE(TableScan, "", FILTERS(AB(n), filter) TABLE(oid, n))
#define SCAN(oid, n) SCAN_WHERE(oid, n, "")

#define RESULT(out, filter, input) NODE(Result, "", FILTERS(out, filter) "<OneTimeFilter/>" input)
#define ROW(out) RESULT(out, "", "")
#define SEQUENCE(out, inputs) NODE(Sequence, "", PROJECTS(out) inputs)
#define APPEND(out, inputs) NODE(Append, "", FILTERS(out, "") inputs)
#define MATERIALIZE(eager, out, input) NODE(Materialize, "Eager='" eager "'", FILTERS(out, "") input)
#define LIMIT(out, count, offset, input) \
    NODE(Limit, "",                      \
         PROJECTS(out) input "<LimitCount>" count "</LimitCount><LimitOffset>" offset "</LimitOffset>")

#define KEY(id, op, nulls_first)                              \
    "<SortingColumn ColId='" #id "' SortOperatorMdid='0." #op \
    ".1.0' SortOperatorName='?' SortNullsFirst='" nulls_first "'/>"
#define ASC(id) KEY(id, 97, "false")
#define DESC(id) KEY(id, 521, "true")
#define ORDER(keys) "<SortingColumnList>" keys "</SortingColumnList>"
#define SORT(out, keys, input) \
    NODE(Sort, "", FILTERS(out, "") ORDER(keys) "<LimitCount/><LimitOffset/>" input)

#define FROM_TO(from, to) " InputSegments='" from "' OutputSegments='" to "'"
#define MOTION(tag, attributes, out, parts) NODE(tag, attributes, FILTERS(out, "") parts)
#define GATHER_FROM(from, out, input) MOTION(GatherMotion, FROM_TO(from, "-1"), out, ORDER("") input)
#define GATHER(out, input) GATHER_FROM(ALL_SEGMENTS, out, input)
#define MERGE(out, keys, input) MOTION(GatherMotion, FROM_TO(ALL_SEGMENTS, "-1"), out, ORDER(keys) input)
#define BROADCAST(out, input) \
    MOTION(BroadcastMotion, FROM_TO(ALL_SEGMENTS, ALL_SEGMENTS), out, ORDER("") input)
#define HASHED(attributes, key) ORDER("") "<HashExprList>" NODE(HashExpr, attributes, key) "</HashExprList>"
#define REDISTRIBUTE(out, key, input) \
    MOTION(RedistributeMotion, FROM_TO(ALL_SEGMENTS, ALL_SEGMENTS), out, HASHED("", key) input)
#define KEEP_OWN(out, key, input)                                                           \
    MOTION(RedistributeMotion, "DuplicateSensitive='true'" FROM_TO("0", ALL_SEGMENTS), out, \
           HASHED("", key) input)

#define JOIN(tag, type, out, filter, parts) \
    NODE(tag, "JoinType='" type "'", FILTERS(out, "") "<JoinFilter>" filter "</JoinFilter>" parts)
#define HASH_JOIN(type, out, keys, outer, inner) \
    JOIN(HashJoin, type, out, "", "<HashCondList>" keys "</HashCondList>" outer inner)
#define MERGE_JOIN(type, out, keys, outer, inner) \
    JOIN(MergeJoin, type, out, "", "<MergeCondList>" keys "</MergeCondList>" outer inner)
#define LOOP(type, out, filter, outer, inner) JOIN(NestedLoopJoin, type, out, filter, outer inner)

#define CALL(oid, stage, attributes, arguments) \
    NODE(AggFunc, "AggMdid='0." #oid ".1.0' AggStage='" stage "' " attributes, arguments)
#define COUNT_ALL CALL(2803, "Normal", "", "")
#define SUM(stage, argument) CALL(2108, stage, "", argument)
#define BY(id) "<GroupingColumn ColId='" #id "'/>"
#define AGGREGATE_WITH(attributes, keys, out, filter, input)                                                 \
    NODE(Aggregate, attributes,                                                                              \
         PROPERTIES "<GroupingColumns>" keys "</GroupingColumns><ProjList>" out "</ProjList><Filter>" filter \
                    "</Filter>" input)
#define AGGREGATE(strategy, keys, out, input) \
    AGGREGATE_WITH("AggregationStrategy='" strategy "'", keys, out, "", input)

#define PARAM(id) "<Param ColId='" #id "' ColName='c' TypeMdid=" INT4 "/>"
#define SUBPLAN(kind, type, test, parameters, plan)                  \
    NODE(SubPlan, "TypeMdid=" type " SubPlanType='" kind "SubPlan'", \
         "<TestExpr>" test "</TestExpr><ParamList>" parameters "</ParamList>" plan)
#define VALUE_OF(parameters, plan) SUBPLAN("Scalar", INT4, "", parameters, plan)
#define TEST_OF(kind, test, parameters, plan) SUBPLAN(kind, "'0.16.1.0'", test, parameters, plan)

#define PRODUCER(out, columns, input) \
    NODE(CTEProducer, "CTEId='0' Columns='" columns "'", PROJECTS(out) input)
#define CONSUMER(out, columns) NODE(CTEConsumer, "CTEId='0' Columns='" columns "'", PROJECTS(out))
