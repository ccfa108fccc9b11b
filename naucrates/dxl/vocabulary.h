/* Every element and attribute of DXL, in all dialects: DXL_ or ATTR_ and then the exact name.
 * These tables drive the reader, the writer and dxl_validate(). An extension of ours is one more row. */
#pragma once

typedef enum DxlKind {
    /* The members of a DxlAttr. */
    DXL_KIND_FLAG,
    DXL_KIND_INT,
    DXL_KIND_REAL,
    DXL_KIND_TEXT,
    DXL_KIND_MDID,
    DXL_KIND_INTS,
    DXL_KIND_INT_LISTS,
    /* Other spellings of those, which only the tables below use. */
    DXL_KIND_ID,      /* an integer from 0 to INT32_MAX */
    DXL_KIND_ROUNDED, /* a real, written to six decimals */
    DXL_KIND_OID,     /* an Mdid, written as a bare oid */
    DXL_KIND_OIDS,    /* ints that are oids */
    DXL_KIND_MDIDS,   /* the same, written as Mdids */
} DxlKind;

/* Text is no attribute in XML: it holds the characters inside a Comment or a Stacktrace. */
#define DXL_KEYS(X)                                \
    X(AclMode, INT)                                \
    X(ActionCol, INT)                              \
    X(AggArgTypes, OIDS)                           \
    X(AggDistinct, FLAG)                           \
    X(AggKind, TEXT)                               \
    X(AggMdid, MDID)                               \
    X(AggStage, TEXT)                              \
    X(AggStar, FLAG)                               \
    X(AggregationStrategy, TEXT)                   \
    X(Alias, TEXT)                                 \
    X(AmCanOrder, FLAG)                            \
    X(AmCanOrderByOp, FLAG)                        \
    X(AppendOnlyVersion, INT)                      \
    X(ArrayExpansionThreshold, INT)                \
    X(ArrayType, MDID)                             \
    X(AssignedQueryIdForTargetRel, INT)            \
    X(Attno, INT)                                  \
    X(BaseRelationMdid, MDID)                      \
    X(BinaryCoercible, FLAG)                       \
    X(Bound, TEXT)                                 \
    X(BroadcastThreshold, INT)                     \
    X(CTEId, ID)                                   \
    X(CTEInliningCutoff, INT)                      \
    X(CaseLocale, TEXT)                            \
    X(CastAcrossInputs, FLAG)                      \
    X(CastFuncId, MDID)                            \
    X(Closed, FLAG)                                \
    X(CoercePathType, INT)                         \
    X(CoercionForm, INT)                           \
    X(ColId, ID)                                   \
    X(ColName, TEXT)                               \
    X(ColStatsMissing, FLAG)                       \
    X(ColWidth, INT)                               \
    X(Collation, OID)                              \
    X(Columns, INTS)                               \
    X(ComparisonOperator, TEXT)                    \
    X(ComparisonType, TEXT)                        \
    X(ConvertHashToRandom, FLAG)                   \
    X(Correlation, REAL)                           \
    X(CostModelType, INT)                          \
    X(CostThreshold, REAL)                         \
    X(CtasOptionType, INT)                         \
    X(CtidCol, INT)                                \
    X(DampingFactorFilter, REAL)                   \
    X(DampingFactorGroupBy, REAL)                  \
    X(DampingFactorJoin, REAL)                     \
    X(DataAccess, TEXT)                            \
    X(DefaultPartition, INTS)                      \
    X(Degree, REAL)                                \
    X(DeleteColumns, INTS)                         \
    X(DenseRank, OID)                              \
    X(DestinationTypeId, MDID)                     \
    X(Distinct, FLAG)                              \
    X(DistinctValues, REAL)                        \
    X(DistributionColumns, INTS)                   \
    X(DistributionPolicy, TEXT)                    \
    X(DoubleValue, REAL)                           \
    X(DuplicateSensitive, FLAG)                    \
    X(Eager, FLAG)                                 \
    X(ElementFunc, MDID)                           \
    X(ElementType, MDID)                           \
    X(EliminatesDuplicates, FLAG)                  \
    X(EmptyRelation, FLAG)                         \
    X(EndInRange, OID)                             \
    X(EnforceConstraintsOnDML, FLAG)               \
    X(EqualityOp, OID)                             \
    X(ErrorCode, TEXT)                             \
    X(ErrorMessage, TEXT)                          \
    X(ExclusionStrategy, TEXT)                     \
    X(ExecuteAsUser, INT)                          \
    X(ExprAbsent, FLAG)                            \
    X(FieldCollation, MDID)                        \
    X(FieldNumber, INT)                            \
    X(FieldType, MDID)                             \
    X(ForeignServer, MDID)                         \
    X(ForeignServerOid, OID)                       \
    X(FormatErrorRelId, MDID)                      \
    X(FrameSpec, TEXT)                             \
    X(FreqRemain, REAL)                            \
    X(Frequency, REAL)                             \
    X(From, INTS)                                  \
    X(FuncId, MDID)                                \
    X(FuncRetSet, FLAG)                            \
    X(FuncVariadic, FLAG)                          \
    X(GpAggMdid, MDID)                             \
    X(GroupingMask, FLAG)                          \
    X(HasOids, FLAG)                               \
    X(HasSecurityQuals, FLAG)                      \
    X(HashAggCapable, FLAG)                        \
    X(HostId, INT)                                 \
    X(Id, INT)                                     \
    X(InRangeAsc, FLAG)                            \
    X(InRangeColl, OID)                            \
    X(InRangeNullsFirst, FLAG)                     \
    X(IncludedColumns, INTS)                       \
    X(Index, INT)                                  \
    X(IndexItemType, MDID)                         \
    X(IndexName, TEXT)                             \
    X(IndexNestedLoopJoin, FLAG)                   \
    X(IndexPages, INT)                             \
    X(IndexScanDirection, TEXT)                    \
    X(IndexTreeHeight, INT)                        \
    X(IndexType, TEXT)                             \
    X(InputColumns, INT_LISTS)                     \
    X(InputSegments, INTS)                         \
    X(InputSorted, FLAG)                           \
    X(InsertColumns, INTS)                         \
    X(IsAllowedForPS, FLAG)                        \
    X(IsBefore, FLAG)                              \
    X(IsByValue, FLAG)                             \
    X(IsClustered, FLAG)                           \
    X(IsComposite, FLAG)                           \
    X(IsDelete, FLAG)                              \
    X(IsDropped, FLAG)                             \
    X(IsEnabled, FLAG)                             \
    X(IsExplicit, FLAG)                            \
    X(IsFixedLength, FLAG)                         \
    X(IsHashable, FLAG)                            \
    X(IsImplied, FLAG)                             \
    X(IsInsert, FLAG)                              \
    X(IsLeakproof, FLAG)                           \
    X(IsMergeJoinable, FLAG)                       \
    X(IsNDVPreserving, FLAG)                       \
    X(IsNull, FLAG)                                \
    X(IsOrdered, FLAG)                             \
    X(IsPartial, FLAG)                             \
    X(IsRaw, FLAG)                                 \
    X(IsRedistributable, FLAG)                     \
    X(IsRepSafe, FLAG)                             \
    X(IsRow, FLAG)                                 \
    X(IsScannedOnce, FLAG)                         \
    X(IsSplitUpdate, FLAG)                         \
    X(IsSplittable, FLAG)                          \
    X(IsStrict, FLAG)                              \
    X(IsTarget, FLAG)                              \
    X(IsTemporary, FLAG)                           \
    X(IsTextRelated, FLAG)                         \
    X(IsUpdate, FLAG)                              \
    X(IsZapped, FLAG)                              \
    X(JoinArityForAssociativityCommutativity, INT) \
    X(JoinOrderDynamicProgThreshold, INT)          \
    X(JoinType, TEXT)                              \
    X(KeyColumns, INTS)                            \
    X(KeyColumnsNullsOrder, TEXT)                  \
    X(KeyColumnsSortOrder, TEXT)                   \
    X(Keys, INT_LISTS)                             \
    X(Kind, TEXT)                                  \
    X(LeaderOnly, FLAG)                            \
    X(Leading, TEXT)                               \
    X(LeadingBoundary, TEXT)                       \
    X(LeftType, MDID)                              \
    X(Length, INT)                                 \
    X(Level, INT)                                  \
    X(LintValue, INT)                              \
    X(Locale, TEXT)                                \
    X(Location, INT)                               \
    X(LockMode, INT)                               \
    X(LowerBound, FLAG)                            \
    X(MVNDistinct, REAL)                           \
    X(MaxStatsBuckets, INT)                        \
    X(Mdid, MDID)                                  \
    X(MinNumOfPartsToRequireSortOnInsert, INT)     \
    X(Modulus, ID)                                 \
    X(MultiDimensional, FLAG)                      \
    X(Name, TEXT)                                  \
    X(NdvRemain, REAL)                             \
    X(NewColumns, INTS)                            \
    X(NullFreq, REAL)                              \
    X(NullTreatment, TEXT)                         \
    X(Nullable, FLAG)                              \
    X(NullsDirection, TEXT)                        \
    X(NumberLeafPartitions, INT)                   \
    X(Oid, OID)                                    \
    X(OidCol, INT)                                 \
    X(OldColumns, INTS)                            \
    X(OnCommitAction, TEXT)                        \
    X(OperatorMdid, MDID)                          \
    X(OperatorName, TEXT)                          \
    X(OperatorType, TEXT)                          \
    X(Opfamily, MDID)                              \
    X(OuterRefAsParam, FLAG)                       \
    X(OutputSegments, INTS)                        \
    X(Parallel, FLAG)                              \
    X(ParamId, INT)                                \
    X(ParamType, TEXT)                             \
    X(PartIndexId, INT)                            \
    X(PartitionColumns, INTS)                      \
    X(PartitionLevels, INT)                        \
    X(PartitionTypes, TEXT)                        \
    X(Partitions, INTS)                            \
    X(PassByValue, FLAG)                           \
    X(PhysicalIndexType, TEXT)                     \
    X(PlanSamples, INT)                            \
    X(PreserveOids, FLAG)                          \
    X(PresortedKeys, INT)                          \
    X(PrintablePartIndexId, INT)                   \
    X(Provider, TEXT)                              \
    X(PushGroupByBelowSetopThreshold, INT)         \
    X(Rank, OID)                                   \
    X(RejectLimit, INT)                            \
    X(RejectLimitInRows, FLAG)                     \
    X(RelAllVisible, INT)                          \
    X(RelPages, INT)                               \
    X(RelationMdid, MDID)                          \
    X(Remainder, ID)                               \
    X(ResultType, MDID)                            \
    X(ReturnableColumns, INTS)                     \
    X(ReturnsNullOnNullInput, FLAG)                \
    X(ReturnsSet, FLAG)                            \
    X(RightType, MDID)                             \
    X(RowNumber, OID)                              \
    X(Rows, REAL)                                  \
    X(ScanId, INT)                                 \
    X(Schema, TEXT)                                \
    X(SegmentIdCol, INT)                           \
    X(SegmentsForCosting, INT)                     \
    X(Selectivity, REAL)                           \
    X(SelectorId, INT)                             \
    X(SelectorIds, INTS)                           \
    X(SkewFactor, INT)                             \
    X(SetSizes, INTS)                              \
    X(SortDirection, TEXT)                         \
    X(SortDiscardDuplicates, FLAG)                 \
    X(SortNullsFirst, FLAG)                        \
    X(SortOperatorMdid, MDID)                      \
    X(SortOperatorName, TEXT)                      \
    X(SourceElemTypeId, MDID)                      \
    X(SourceTypeId, MDID)                          \
    X(SpaceSize, INT)                              \
    X(Stability, TEXT)                             \
    X(StartInRange, OID)                           \
    X(StartupCost, ROUNDED)                        \
    X(StorageType, TEXT)                           \
    X(StreamSafe, FLAG)                            \
    X(SubPlanType, TEXT)                           \
    X(SystemId, TEXT)                              \
    X(SystemIds, TEXT)                             \
    X(TableName, TEXT)                             \
    X(Tablespace, TEXT)                            \
    X(Text, TEXT)                                  \
    X(TimeThreshold, INT)                          \
    X(To, INT)                                     \
    X(TopLimitUnderDML, FLAG)                      \
    X(TotalCost, ROUNDED)                          \
    X(TrailingBoundary, TEXT)                      \
    X(TupleOidCol, INT)                            \
    X(Type, MDID)                                  \
    X(TypeInfo, INT)                               \
    X(TypeMdid, MDID)                              \
    X(TypeMdids, MDIDS)                            \
    X(TypeModifier, INT)                           \
    X(Unbounded, FLAG)                             \
    X(UniqueOuter, FLAG)                           \
    X(UpperBound, REAL)                            \
    X(Value, TEXT)                                 \
    X(VarTypeModList, INTS)                        \
    X(Width, REAL)                                 \
    X(WinSpecPos, INT)                             \
    X(WindowSimpleAgg, FLAG)                       \
    X(WindowStarArg, FLAG)                         \
    X(WindowStrategy, TEXT)                        \
    X(Workers, INT)                                \
    X(XformBindThreshold, INT)

/* Attributes whose kind differs on one element. A value records its own kind, so code uses the same key
 * there, with the accessor that suits. */
#define DXL_KIND_EXCEPTIONS(X)     \
    X(Cost, Rows, ROUNDED)         \
    X(Cost, Width, INT)            \
    X(CostParam, LowerBound, REAL) \
    X(MVNDistinct, Attno, INTS)    \
    X(OpExpr, OperatorType, MDID)  \
    X(RowTrigger, Type, INT)       \
    X(SortGroupClause, SortOperatorMdid, OID)

/* What an element can stand for. A PART stands only where its parent names it. */
#define DXL_ROLES(X)                                  \
    X(PART, "a part")                                 \
    X(SECTION, "a section such as Query or Metadata") \
    X(METADATA, "a metadata object")                  \
    X(SCALAR, "a scalar expression")                  \
    X(LOGICAL, "a logical operator")                  \
    X(PHYSICAL, "a physical operator")                \
    X(BITMAP, "a bitmap expression")

/* X(name, role, (required attributes), children)
 *
 * Children are a LIST, in this order, or a SET, in any. Each term names an element or a role, and takes ONE,
 * MAYBE one, ANY number or SOME (at least one). PROJECTS is Properties and ProjList; FILTERS adds Filter.
 * vocabulary.c spells these and the ..._PARTS out. */
/* clang-format off */
#define DXL_ELEMENTS(X) \
    /* Envelope and configuration */ \
    X(DXLMessage, PART, (), SET(ANY(SECTION))) \
    X(Thread, SECTION, (), SET(ANY(SECTION))) \
    X(Comment, SECTION, (), EMPTY) \
    X(Stacktrace, SECTION, (), EMPTY) \
    X(Defect, METADATA, (ATTR_Name, ATTR_ErrorMessage), EMPTY) \
    X(Setting, SECTION, (ATTR_Name, ATTR_Value), EMPTY) \
    X(Evaluation, SECTION, (), LIST(ONE(SCALAR), ONE(ConstValue))) \
    X(OptimizerConfig, SECTION, (), SET(MAYBE(EnumeratorConfig), MAYBE(StatisticsConfig), \
      MAYBE(CTEConfig), MAYBE(WindowOids), MAYBE(CostModelConfig), MAYBE(Hint), MAYBE(PlanHint), \
      MAYBE(TraceFlags))) \
    X(EnumeratorConfig, PART, (), EMPTY) \
    X(StatisticsConfig, PART, (), EMPTY) \
    X(CTEConfig, PART, (), EMPTY) \
    X(WindowOids, PART, (), EMPTY) \
    X(CostModelConfig, PART, (), LIST(MAYBE(CostParams))) \
    X(CostParams, PART, (), LIST(ANY(CostParam))) \
    X(CostParam, PART, (ATTR_Name, ATTR_Value), EMPTY) \
    X(Hint, PART, (), EMPTY) \
    X(TraceFlags, SECTION, (ATTR_Value), EMPTY) \
    X(PlanHint, SECTION, (), SET(ANY(ScanHint), ANY(RowHint), ANY(JoinHint), ANY(JoinTypeHint))) \
    X(ScanHint, PART, (ATTR_Alias, ATTR_OperatorName), EMPTY) \
    X(RowHint, PART, (ATTR_Alias, ATTR_Rows, ATTR_Kind), EMPTY) \
    X(JoinHint, PART, (ATTR_Leading), EMPTY) \
    X(JoinTypeHint, PART, (ATTR_Alias, ATTR_JoinType), EMPTY) \
    X(SearchStrategy, SECTION, (), LIST(ANY(SearchStage))) \
    X(SearchStage, PART, (), LIST(ANY(Xform))) \
    X(Xform, PART, (ATTR_Name), EMPTY) \
    X(MDRequest, SECTION, (), SET(ANY(Mdid), ANY(TypeRequest))) \
    X(Mdid, PART, (ATTR_Value), EMPTY) \
    X(TypeRequest, PART, (), EMPTY) \
    X(ScalarExpr, SECTION, (), LIST(ONE(SCALAR))) \
    X(Statistics, SECTION, (), LIST(ANY(DerivedRelationStats))) \
    /* Metadata */ \
    X(Metadata, SECTION, (), LIST(ANY(METADATA))) \
    X(Relation, METADATA, (ATTR_Mdid, ATTR_Name, ATTR_DistributionPolicy), SET(RELATION_PARTS)) \
    X(ExternalRelation, METADATA, (ATTR_Mdid, ATTR_Name, ATTR_DistributionPolicy), SET(RELATION_PARTS)) \
    X(CTASRelation, METADATA, (ATTR_Mdid, ATTR_Name, ATTR_DistributionPolicy), SET(ONE(Columns), \
      MAYBE(CTASOptions), MAYBE(DistrOpfamilies), MAYBE(DistrOpclasses))) \
    X(Columns, PART, (), LIST(ANY(Column))) \
    X(Column, PART, (ATTR_Attno), LIST(MAYBE(DefaultValue))) \
    X(DefaultValue, PART, (), LIST(MAYBE(SCALAR))) \
    X(IndexInfoList, PART, (), LIST(ANY(IndexInfo))) \
    X(IndexInfo, PART, (ATTR_Mdid), EMPTY) \
    X(Triggers, PART, (), LIST(ANY(Trigger))) \
    X(Trigger, PART, (ATTR_Mdid), EMPTY) \
    X(CheckConstraints, PART, (), LIST(ANY(CheckConstraint))) \
    X(CheckConstraint, METADATA, (ATTR_Mdid), LIST(MAYBE(SCALAR))) \
    X(DistrOpfamilies, PART, (), LIST(ANY(DistrOpfamily))) \
    X(DistrOpfamily, PART, (ATTR_Mdid), EMPTY) \
    X(DistrOpclasses, PART, (), LIST(ANY(DistrOpclass))) \
    X(DistrOpclass, PART, (ATTR_Mdid), EMPTY) \
    X(Partitions, PART, (), LIST(ANY(Partition))) \
    X(Partition, PART, (ATTR_Mdid), EMPTY) \
    X(ExternalPartitions, PART, (), LIST(ANY(ExternalPartition))) \
    X(ExternalPartition, PART, (ATTR_Mdid), EMPTY) \
    X(PartConstraint, PART, (), LIST(MAYBE(SCALAR))) \
    X(CTASOptions, PART, (), LIST(ANY(CTASOption))) \
    X(CTASOption, PART, (ATTR_Name), EMPTY) \
    X(Index, METADATA, (ATTR_Mdid, ATTR_Name, ATTR_KeyColumns), SET(MAYBE(Opfamilies), \
      MAYBE(PartConstraint), MAYBE(IndexPredicate), ANY(Partitions))) \
    X(IndexPredicate, PART, (), LIST(MAYBE(SCALAR))) \
    X(Opfamilies, PART, (), LIST(ANY(Opfamily))) \
    X(Opfamily, PART, (ATTR_Mdid), EMPTY) \
    X(GPDBTrigger, METADATA, (ATTR_Mdid, ATTR_Name), EMPTY) \
    X(Type, METADATA, (ATTR_Mdid, ATTR_Name), SET(MAYBE(DistrOpfamily), MAYBE(LegacyDistrOpfamily), \
      MAYBE(PartOpfamily), MAYBE(EqualityOp), MAYBE(InequalityOp), MAYBE(LessThanOp), \
      MAYBE(LessThanEqualsOp), MAYBE(GreaterThanOp), MAYBE(GreaterThanEqualsOp), MAYBE(ComparisonOp), \
      MAYBE(ArrayType), MAYBE(MinAgg), MAYBE(MaxAgg), MAYBE(AvgAgg), MAYBE(SumAgg), MAYBE(CountAgg))) \
    X(LegacyDistrOpfamily, PART, (ATTR_Mdid), EMPTY) \
    X(PartOpfamily, PART, (ATTR_Mdid), EMPTY) \
    X(EqualityOp, PART, (ATTR_Mdid), EMPTY) \
    X(InequalityOp, PART, (ATTR_Mdid), EMPTY) \
    X(LessThanOp, PART, (ATTR_Mdid), EMPTY) \
    X(LessThanEqualsOp, PART, (ATTR_Mdid), EMPTY) \
    X(GreaterThanOp, PART, (ATTR_Mdid), EMPTY) \
    X(GreaterThanEqualsOp, PART, (ATTR_Mdid), EMPTY) \
    X(ComparisonOp, PART, (ATTR_Mdid), EMPTY) \
    X(ArrayType, PART, (ATTR_Mdid), EMPTY) \
    X(MinAgg, PART, (ATTR_Mdid), EMPTY) \
    X(MaxAgg, PART, (ATTR_Mdid), EMPTY) \
    X(AvgAgg, PART, (ATTR_Mdid), EMPTY) \
    X(SumAgg, PART, (ATTR_Mdid), EMPTY) \
    X(CountAgg, PART, (ATTR_Mdid), EMPTY) \
    X(GPDBScalarOp, METADATA, (ATTR_Mdid, ATTR_Name), SET(MAYBE(LeftType), MAYBE(RightType), \
      ONE(ResultType), MAYBE(OpFunc), MAYBE(Commutator), MAYBE(InverseOp), MAYBE(HashOpfamily), \
      MAYBE(LegacyHashOpfamily), MAYBE(Opfamilies))) \
    X(LeftType, PART, (ATTR_Mdid), EMPTY) \
    X(RightType, PART, (ATTR_Mdid), EMPTY) \
    X(ResultType, PART, (ATTR_Mdid), EMPTY) \
    X(OpFunc, PART, (ATTR_Mdid), EMPTY) \
    X(Commutator, PART, (ATTR_Mdid), EMPTY) \
    X(InverseOp, PART, (ATTR_Mdid), EMPTY) \
    X(HashOpfamily, PART, (ATTR_Mdid), EMPTY) \
    X(LegacyHashOpfamily, PART, (ATTR_Mdid), EMPTY) \
    X(GPDBFunc, METADATA, (ATTR_Mdid, ATTR_Name, ATTR_Stability), \
      LIST(ONE(ResultType), MAYBE(OutputColumns))) \
    X(GPDBAgg, METADATA, (ATTR_Mdid, ATTR_Name), LIST(ONE(ResultType), ONE(IntermediateResultType))) \
    X(IntermediateResultType, PART, (ATTR_Mdid), EMPTY) \
    X(MDCollation, METADATA, (ATTR_Mdid, ATTR_Name, ATTR_Provider), EMPTY) \
    X(MDCast, METADATA, (ATTR_Mdid, ATTR_SourceTypeId, ATTR_DestinationTypeId), EMPTY) \
    X(ArrayCoerceCast, METADATA, (ATTR_Mdid, ATTR_SourceTypeId, ATTR_DestinationTypeId), EMPTY) \
    X(MDScalarComparison, METADATA, (ATTR_Mdid, ATTR_OperatorMdid), EMPTY) \
    X(RelationStatistics, METADATA, (ATTR_Mdid, ATTR_Rows), EMPTY) \
    X(ColumnStatistics, METADATA, (ATTR_Mdid), LIST(ANY(StatsBucket))) \
    X(StatsBucket, PART, (ATTR_Frequency, ATTR_DistinctValues), LIST(ONE(LowerBound), ONE(UpperBound))) \
    X(LowerBound, PART, (), EMPTY) \
    X(UpperBound, PART, (), EMPTY) \
    X(RelationExtendedStatistics, METADATA, (ATTR_Mdid), LIST(ANY(ExtendedStatisticsInfo))) \
    X(ExtendedStatisticsInfo, PART, (ATTR_Oid, ATTR_Kind), EMPTY) \
    X(ExtendedStatistics, METADATA, (ATTR_Mdid), SET(MAYBE(MVDependencyList), MAYBE(MVNDistinctList))) \
    X(MVDependencyList, PART, (), LIST(ANY(MVDependency))) \
    X(MVDependency, PART, (ATTR_Degree, ATTR_From, ATTR_To), EMPTY) \
    X(MVNDistinctList, PART, (), LIST(ANY(MVNDistinct))) \
    X(MVNDistinct, PART, (ATTR_MVNDistinct, ATTR_Attno), EMPTY) \
    /* Scalars */ \
    X(Ident, SCALAR, (ATTR_ColId, ATTR_ColName, ATTR_TypeMdid), EMPTY) \
    X(ConstValue, SCALAR, (ATTR_TypeMdid), EMPTY) \
    X(Datum, PART, (ATTR_TypeMdid), EMPTY) \
    X(ExtParam, SCALAR, (ATTR_ParamId, ATTR_TypeMdid), EMPTY) \
    X(And, SCALAR, (), LIST(SOME(SCALAR))) \
    X(Or, SCALAR, (), LIST(SOME(SCALAR))) \
    X(Not, SCALAR, (), LIST(ONE(SCALAR))) \
    X(IsNull, SCALAR, (), LIST(ONE(SCALAR))) \
    X(IsNotNull, SCALAR, (), LIST(ONE(SCALAR))) \
    X(IsTrue, SCALAR, (), LIST(ONE(SCALAR))) \
    X(IsNotTrue, SCALAR, (), LIST(ONE(SCALAR))) \
    X(IsFalse, SCALAR, (), LIST(ONE(SCALAR))) \
    X(IsNotFalse, SCALAR, (), LIST(ONE(SCALAR))) \
    X(IsUnknown, SCALAR, (), LIST(ONE(SCALAR))) \
    X(IsNotUnknown, SCALAR, (), LIST(ONE(SCALAR))) \
    X(Comparison, SCALAR, (ATTR_ComparisonOperator, ATTR_OperatorMdid), LIST(ONE(SCALAR), ONE(SCALAR))) \
    X(IsDistinctFrom, SCALAR, (ATTR_OperatorMdid), LIST(ONE(SCALAR), ONE(SCALAR))) \
    X(OpExpr, SCALAR, (ATTR_OperatorName, ATTR_OperatorMdid), LIST(ONE(SCALAR), MAYBE(SCALAR))) \
    X(FuncExpr, SCALAR, (ATTR_FuncId, ATTR_TypeMdid), LIST(ANY(SCALAR))) \
    X(HostExpr, SCALAR, (ATTR_HostId, ATTR_TypeMdid), LIST(ANY(SCALAR))) \
    X(Cast, SCALAR, (ATTR_TypeMdid), LIST(ONE(SCALAR))) \
    X(CoerceToDomain, SCALAR, (ATTR_TypeMdid), LIST(ONE(SCALAR))) \
    X(CoerceViaIO, SCALAR, (ATTR_TypeMdid), LIST(ONE(SCALAR))) \
    X(ArrayCoerceExpr, SCALAR, (ATTR_TypeMdid), LIST(ONE(SCALAR), MAYBE(SCALAR))) \
    X(If, SCALAR, (ATTR_TypeMdid), LIST(ONE(SCALAR), ONE(SCALAR), ONE(SCALAR))) \
    X(Switch, SCALAR, (ATTR_TypeMdid), LIST(ONE(SCALAR), SOME(SwitchCase), MAYBE(SCALAR))) \
    X(SwitchCase, PART, (), LIST(ONE(SCALAR), ONE(SCALAR))) \
    X(CaseTest, SCALAR, (ATTR_TypeMdid), EMPTY) \
    X(Coalesce, SCALAR, (ATTR_TypeMdid), LIST(SOME(SCALAR))) \
    X(Minimum, SCALAR, (ATTR_TypeMdid), LIST(SOME(SCALAR))) \
    X(Maximum, SCALAR, (ATTR_TypeMdid), LIST(SOME(SCALAR))) \
    X(NullIf, SCALAR, (ATTR_OperatorMdid, ATTR_TypeMdid), LIST(ONE(SCALAR), ONE(SCALAR))) \
    X(Array, SCALAR, (ATTR_ArrayType, ATTR_ElementType), LIST(ANY(SCALAR))) \
    X(ArrayComp, SCALAR, (ATTR_OperatorName, ATTR_OperatorMdid, ATTR_OperatorType), \
      LIST(ONE(SCALAR), ONE(SCALAR))) \
    X(ArrayRef, SCALAR, (ATTR_ElementType, ATTR_ArrayType, ATTR_TypeMdid), \
      LIST(ONE(ArrayIndexList), ONE(ArrayIndexList), ONE(RefExpr), ONE(AssignExpr))) \
    X(ArrayIndexList, PART, (ATTR_Bound), LIST(ANY(SCALAR))) \
    X(RefExpr, PART, (), LIST(ONE(SCALAR))) \
    X(AssignExpr, PART, (), LIST(MAYBE(SCALAR))) \
    X(FIELDSELECT, SCALAR, (ATTR_FieldType, ATTR_FieldNumber), LIST(ONE(SCALAR))) \
    X(AggFunc, SCALAR, (ATTR_AggMdid, ATTR_AggStage), LIST(ANY(SCALAR), ANY(ValuesList))) \
    X(ValuesList, PART, (), LIST(ANY(SCALAR), ANY(SortGroupClause))) \
    X(SortGroupClause, PART, (ATTR_Index), EMPTY) \
    X(WindowFunc, SCALAR, (ATTR_Mdid, ATTR_TypeMdid), LIST(ANY(SCALAR), ANY(ValuesList))) \
    X(ScalarSubquery, SCALAR, (ATTR_ColId), LIST(ONE(LOGICAL))) \
    X(SubqueryExists, SCALAR, (), LIST(ONE(LOGICAL))) \
    X(SubqueryNotExists, SCALAR, (), LIST(ONE(LOGICAL))) \
    X(SubqueryAny, SCALAR, (ATTR_OperatorName, ATTR_OperatorMdid, ATTR_ColId), \
      LIST(ONE(SCALAR), ONE(LOGICAL))) \
    X(SubqueryAll, SCALAR, (ATTR_OperatorName, ATTR_OperatorMdid, ATTR_ColId), \
      LIST(ONE(SCALAR), ONE(LOGICAL))) \
    X(SubPlan, SCALAR, (ATTR_TypeMdid), LIST(MAYBE(TestExpr), ONE(ParamList), ONE(PHYSICAL))) \
    X(TestExpr, PART, (), LIST(MAYBE(SCALAR))) \
    X(ParamList, PART, (), LIST(ANY(Param))) \
    X(Param, PART, (ATTR_ColId, ATTR_ColName, ATTR_TypeMdid), EMPTY) \
    X(DMLAction, SCALAR, (), EMPTY) \
    X(PartBound, SCALAR, (ATTR_Level, ATTR_Type, ATTR_LowerBound), EMPTY) \
    X(PartBoundInclusion, SCALAR, (ATTR_Level, ATTR_LowerBound), EMPTY) \
    X(PartBoundOpen, SCALAR, (ATTR_Level, ATTR_LowerBound), EMPTY) \
    X(DefaultPart, SCALAR, (ATTR_Level), EMPTY) \
    X(PartOid, SCALAR, (ATTR_Level), EMPTY) \
    X(PartListValues, SCALAR, (ATTR_Level, ATTR_ResultType, ATTR_ElementType), EMPTY) \
    X(PartListNullTest, SCALAR, (ATTR_Level, ATTR_IsNull), EMPTY) \
    X(PartSelected, SCALAR, (ATTR_ScanId, ATTR_Mdid), EMPTY) \
    /* Parts of both queries and plans */ \
    X(TableDescriptor, PART, (ATTR_Mdid, ATTR_TableName), LIST(ONE(Columns))) \
    X(ProjList, PART, (), LIST(ANY(ProjElem))) \
    X(ProjElem, PART, (ATTR_ColId, ATTR_Alias), LIST(ONE(SCALAR))) \
    X(GroupingColumns, PART, (), LIST(ANY(GroupingColumn))) \
    X(GroupingColumn, PART, (ATTR_ColId), EMPTY) \
    X(SortingColumnList, PART, (), LIST(ANY(SortingColumn))) \
    X(SortingColumn, PART, (ATTR_ColId, ATTR_SortOperatorMdid, ATTR_SortOperatorName), EMPTY) \
    X(LimitCount, PART, (), LIST(MAYBE(SCALAR))) \
    X(LimitOffset, PART, (), LIST(MAYBE(SCALAR))) \
    X(WindowFrame, PART, (ATTR_FrameSpec), LIST(ONE(TrailingEdge), ONE(LeadingEdge))) \
    X(TrailingEdge, PART, (ATTR_TrailingBoundary), LIST(MAYBE(SCALAR))) \
    X(LeadingEdge, PART, (ATTR_LeadingBoundary), LIST(MAYBE(SCALAR))) \
    /* Queries */ \
    X(Query, SECTION, (), LIST(ONE(OutputColumns), ONE(CTEList), ONE(LOGICAL))) \
    X(OutputColumns, PART, (), LIST(ANY(Ident))) \
    X(CTEList, PART, (), LIST(ANY(LogicalCTEProducer))) \
    X(LogicalCTEProducer, PART, (ATTR_CTEId, ATTR_Columns), LIST(ONE(LOGICAL))) \
    X(LogicalCTEAnchor, LOGICAL, (ATTR_CTEId), LIST(ONE(LOGICAL))) \
    X(LogicalCTEConsumer, LOGICAL, (ATTR_CTEId, ATTR_Columns), EMPTY) \
    X(LogicalGet, LOGICAL, (), LIST(ONE(TableDescriptor))) \
    X(LogicalExternalGet, LOGICAL, (), LIST(ONE(TableDescriptor))) \
    X(LogicalForeignGet, LOGICAL, (), LIST(ONE(TableDescriptor))) \
    X(LogicalConstTable, LOGICAL, (), LIST(ONE(Columns), ANY(ConstTuple))) \
    X(ConstTuple, PART, (), LIST(ANY(Datum))) \
    X(LogicalTVF, LOGICAL, (ATTR_FuncId, ATTR_Name, ATTR_TypeMdid), LIST(ONE(Columns), ANY(SCALAR))) \
    X(LogicalSelect, LOGICAL, (), LIST(ONE(SCALAR), ONE(LOGICAL))) \
    X(LogicalProject, LOGICAL, (), LIST(ONE(ProjList), ONE(LOGICAL))) \
    X(LogicalJoin, LOGICAL, (ATTR_JoinType), LIST(ONE(LOGICAL), SOME(LOGICAL), ONE(SCALAR))) \
    X(LogicalGroupBy, LOGICAL, (), LIST(ONE(GroupingColumns), ONE(ProjList), ONE(LOGICAL))) \
    X(LogicalRollup, LOGICAL, (ATTR_SetSizes), LIST(ONE(GroupingColumns), ONE(ProjList), ONE(LOGICAL))) \
    X(LogicalLimit, LOGICAL, (), \
      LIST(ONE(SortingColumnList), ONE(LimitCount), ONE(LimitOffset), ONE(LOGICAL))) \
    X(LogicalWindow, LOGICAL, (), LIST(ONE(WindowSpecList), ONE(ProjList), ONE(LOGICAL))) \
    X(WindowSpecList, PART, (), LIST(ANY(WindowSpec))) \
    X(WindowSpec, PART, (), LIST(MAYBE(SortingColumnList), MAYBE(WindowFrame))) \
    X(Union, LOGICAL, (ATTR_InputColumns), LIST(ONE(Columns), SOME(LOGICAL))) \
    X(UnionAll, LOGICAL, (ATTR_InputColumns), LIST(ONE(Columns), SOME(LOGICAL))) \
    X(Intersect, LOGICAL, (ATTR_InputColumns), LIST(ONE(Columns), SOME(LOGICAL))) \
    X(IntersectAll, LOGICAL, (ATTR_InputColumns), LIST(ONE(Columns), SOME(LOGICAL))) \
    X(Difference, LOGICAL, (ATTR_InputColumns), LIST(ONE(Columns), SOME(LOGICAL))) \
    X(DifferenceAll, LOGICAL, (ATTR_InputColumns), LIST(ONE(Columns), SOME(LOGICAL))) \
    X(LogicalInsert, LOGICAL, (ATTR_InsertColumns), LIST(ONE(TableDescriptor), ONE(LOGICAL))) \
    X(LogicalDelete, LOGICAL, (ATTR_CtidCol), LIST(ONE(TableDescriptor), ONE(LOGICAL))) \
    X(LogicalUpdate, LOGICAL, (ATTR_DeleteColumns, ATTR_InsertColumns, ATTR_CtidCol), \
      LIST(ONE(TableDescriptor), ONE(LOGICAL))) \
    X(LogicalCTAS, LOGICAL, (ATTR_Mdid, ATTR_Name, ATTR_DistributionPolicy, ATTR_InsertColumns), \
      LIST(ONE(Columns), ONE(CTASOptions), MAYBE(DistrOpfamilies), MAYBE(DistrOpclasses), ONE(LOGICAL))) \
    /* Plans */ \
    X(Plan, SECTION, (), LIST(ONE(PHYSICAL), MAYBE(DirectDispatchInfo))) \
    X(DirectDispatchInfo, PART, (), LIST(ANY(KeyValue))) \
    X(KeyValue, PART, (), LIST(SOME(Datum))) \
    X(Properties, PART, (), LIST(ONE(Cost), MAYBE(DerivedRelationStats))) \
    X(Cost, PART, (), EMPTY) \
    X(DerivedRelationStats, PART, (ATTR_Rows), LIST(ANY(DerivedColumnStats))) \
    X(DerivedColumnStats, PART, (ATTR_ColId), LIST(ANY(StatsBucket))) \
    X(Filter, PART, (), LIST(MAYBE(SCALAR))) \
    X(OneTimeFilter, PART, (), LIST(MAYBE(SCALAR))) \
    X(JoinFilter, PART, (), LIST(MAYBE(SCALAR))) \
    X(RecheckCond, PART, (), LIST(MAYBE(SCALAR))) \
    X(TableScan, PHYSICAL, (), LIST(FILTERS, ONE(TableDescriptor))) \
    X(ExternalScan, PHYSICAL, (), LIST(FILTERS, ONE(TableDescriptor))) \
    X(ForeignScan, PHYSICAL, (), LIST(FILTERS, ONE(TableDescriptor))) \
    X(DynamicTableScan, PHYSICAL, (), LIST(FILTERS, MAYBE(Partitions), ONE(TableDescriptor))) \
    X(DynamicForeignScan, PHYSICAL, (), LIST(FILTERS, MAYBE(Partitions), ONE(TableDescriptor))) \
    X(IndexScan, PHYSICAL, (), LIST(INDEX_SCAN_PARTS)) \
    X(IndexOnlyScan, PHYSICAL, (), LIST(INDEX_SCAN_PARTS)) \
    X(DynamicIndexScan, PHYSICAL, (), LIST(INDEX_SCAN_PARTS)) \
    X(DynamicIndexOnlyScan, PHYSICAL, (), LIST(INDEX_SCAN_PARTS)) \
    X(IndexCondList, PART, (), LIST(ANY(SCALAR))) \
    X(IndexDescriptor, PART, (ATTR_Mdid, ATTR_IndexName), EMPTY) \
    X(BitmapTableScan, PHYSICAL, (), LIST(FILTERS, ONE(RecheckCond), ONE(BITMAP), ONE(TableDescriptor))) \
    X(DynamicBitmapTableScan, PHYSICAL, (), \
      LIST(FILTERS, ONE(RecheckCond), ONE(BITMAP), MAYBE(Partitions), ONE(TableDescriptor))) \
    X(BitmapIndexProbe, BITMAP, (), LIST(ONE(IndexCondList), ONE(IndexDescriptor))) \
    X(BitmapAnd, BITMAP, (), LIST(ONE(BITMAP), ONE(BITMAP))) \
    X(BitmapOr, BITMAP, (), LIST(ONE(BITMAP), ONE(BITMAP))) \
    X(TableValuedFunction, PHYSICAL, (ATTR_FuncId, ATTR_Name), LIST(PROJECTS, ANY(SCALAR))) \
    X(Values, PHYSICAL, (), LIST(PROJECTS, ANY(ValuesList))) \
    X(Result, PHYSICAL, (), LIST(FILTERS, ONE(OneTimeFilter), MAYBE(PHYSICAL))) \
    X(SubqueryScan, PHYSICAL, (ATTR_Alias), LIST(FILTERS, ONE(PHYSICAL))) \
    X(HashJoin, PHYSICAL, (ATTR_JoinType), \
      LIST(FILTERS, ONE(JoinFilter), ONE(HashCondList), ONE(PHYSICAL), ONE(PHYSICAL))) \
    X(MergeJoin, PHYSICAL, (ATTR_JoinType), \
      LIST(FILTERS, ONE(JoinFilter), ONE(MergeCondList), ONE(PHYSICAL), ONE(PHYSICAL))) \
    X(NestedLoopJoin, PHYSICAL, (ATTR_JoinType), \
      LIST(FILTERS, ONE(JoinFilter), ONE(PHYSICAL), ONE(PHYSICAL), MAYBE(NLJIndexParamList))) \
    X(HashCondList, PART, (), LIST(ANY(SCALAR))) \
    X(MergeCondList, PART, (), LIST(ANY(SCALAR))) \
    X(NLJIndexParamList, PART, (), LIST(ANY(NLJIndexParam))) \
    X(NLJIndexParam, PART, (ATTR_ColId, ATTR_ColName, ATTR_TypeMdid), EMPTY) \
    X(Aggregate, PHYSICAL, (ATTR_AggregationStrategy), \
      LIST(ONE(Properties), ONE(GroupingColumns), ONE(ProjList), ONE(Filter), ONE(PHYSICAL))) \
    X(Rollup, PHYSICAL, (ATTR_SetSizes), \
      LIST(ONE(Properties), ONE(GroupingColumns), ONE(ProjList), ONE(Filter), ONE(PHYSICAL))) \
    X(Window, PHYSICAL, (), LIST(FILTERS, ONE(PHYSICAL), ONE(WindowKeyList), MAYBE(RunCondition))) \
    X(RunCondition, PART, (), LIST(ONE(SCALAR))) \
    X(WindowKeyList, PART, (), LIST(ANY(WindowKey))) \
    X(WindowKey, PART, (), LIST(ONE(SortingColumnList), MAYBE(WindowFrame))) \
    X(Sort, PHYSICAL, (), \
      LIST(FILTERS, ONE(SortingColumnList), ONE(LimitCount), ONE(LimitOffset), ONE(PHYSICAL))) \
    X(Limit, PHYSICAL, (), LIST(PROJECTS, ONE(PHYSICAL), ONE(LimitCount), ONE(LimitOffset))) \
    X(Materialize, PHYSICAL, (), LIST(FILTERS, ONE(PHYSICAL))) \
    X(Append, PHYSICAL, (), LIST(FILTERS, MAYBE(SortingColumnList), SOME(PHYSICAL))) \
    X(Sequence, PHYSICAL, (), LIST(PROJECTS, SOME(PHYSICAL))) \
    X(CTEProducer, PHYSICAL, (ATTR_CTEId, ATTR_Columns), LIST(PROJECTS, ONE(PHYSICAL))) \
    X(CTEConsumer, PHYSICAL, (ATTR_CTEId, ATTR_Columns), LIST(PROJECTS)) \
    X(GatherMotion, PHYSICAL, (), LIST(FILTERS, ONE(SortingColumnList), ONE(PHYSICAL))) \
    X(BroadcastMotion, PHYSICAL, (), LIST(FILTERS, ONE(SortingColumnList), ONE(PHYSICAL))) \
    X(RandomMotion, PHYSICAL, (), LIST(FILTERS, ONE(SortingColumnList), ONE(PHYSICAL))) \
    X(RoutedDistributeMotion, PHYSICAL, (ATTR_SegmentIdCol), \
      LIST(FILTERS, ONE(SortingColumnList), ONE(PHYSICAL))) \
    X(RedistributeMotion, PHYSICAL, (), \
      LIST(FILTERS, ONE(SortingColumnList), ONE(HashExprList), ONE(PHYSICAL))) \
    X(HashExprList, PART, (), LIST(ANY(HashExpr))) \
    X(HashExpr, PART, (), LIST(ONE(SCALAR))) \
    X(PartitionSelector, PHYSICAL, (ATTR_RelationMdid), LIST(PROJECTS, MAYBE(PartEqFilters), \
      MAYBE(PartFilters), MAYBE(ResidualFilter), MAYBE(PropagationExpression), MAYBE(PrintableFilter), \
      MAYBE(PartFilterExpr), MAYBE(PartTuple), MAYBE(PHYSICAL))) \
    X(PartTuple, PART, (ATTR_PartitionColumns), LIST(SOME(SCALAR))) \
    X(PartEqFilters, PART, (), SET(ANY(SCALAR), ANY(PartEqFilterElems))) \
    X(PartEqFilterElems, PART, (), LIST(ANY(SCALAR))) \
    X(PartFilters, PART, (), LIST(ANY(SCALAR))) \
    X(ResidualFilter, PART, (), LIST(ONE(SCALAR))) \
    X(PropagationExpression, PART, (), LIST(ONE(SCALAR))) \
    X(PrintableFilter, PART, (), LIST(ONE(SCALAR))) \
    X(PartFilterExpr, PART, (), LIST(ONE(SCALAR))) \
    X(Assert, PHYSICAL, (ATTR_ErrorCode), LIST(PROJECTS, ONE(AssertConstraintList), ONE(PHYSICAL))) \
    X(AssertConstraintList, PART, (), LIST(ANY(AssertConstraint))) \
    X(AssertConstraint, PART, (ATTR_ErrorMessage), LIST(ONE(SCALAR))) \
    X(DMLInsert, PHYSICAL, (ATTR_Columns), LIST(DML_PARTS)) \
    X(DMLDelete, PHYSICAL, (ATTR_Columns), LIST(DML_PARTS)) \
    X(DMLUpdate, PHYSICAL, (ATTR_Columns), LIST(DML_PARTS)) \
    X(Split, PHYSICAL, (ATTR_DeleteColumns, ATTR_InsertColumns, ATTR_ActionCol), \
      LIST(PROJECTS, ONE(PHYSICAL))) \
    X(RowTrigger, PHYSICAL, (ATTR_RelationMdid, ATTR_Type), LIST(PROJECTS, ONE(PHYSICAL))) \
    X(PhysicalCTAS, PHYSICAL, (ATTR_Name, ATTR_DistributionPolicy, ATTR_InsertColumns), \
      LIST(ONE(Properties), MAYBE(DistrOpclasses), ONE(Columns), ONE(CTASOptions), ONE(ProjList), \
      ONE(PHYSICAL)))
/* clang-format on */

typedef enum DxlKey {
#define X(name, kind) ATTR_##name,
    DXL_KEYS(X)
#undef X
        DXL_KEY_COUNT
} DxlKey;

typedef enum DxlTag {
#define X(name, ...) DXL_##name,
    DXL_ELEMENTS(X)
#undef X
        DXL_TAG_COUNT
} DxlTag;
