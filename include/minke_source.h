/* More of a job's interface, for hosts that are built with Minke's sources and so can use naucrates/
 * directly. The library neither exports nor installs this. */
#pragma once

#include "minke.h"

typedef struct MdCache MdCache;
typedef struct MdProvider MdProvider;
typedef struct Minidump Minidump;
typedef struct SearchReport SearchReport;

/* Like minke_on_metadata(), without text or copies. The provider is copied; the cache may be NULL. */
void minke_use_provider(MinkeJob *job, MdCache *cache, const MdProvider *provider);
/* Takes the place of all input so far. What the dump points to must outlive the job. */
MinkeStatus minke_use_minidump(MinkeJob *job, const Minidump *dump);
/* The job's input, with the dialect and the number of segments that its settings ask for. */
const Minidump *minke_input(const MinkeJob *job);
/* minke_optimize(), which also says how the search went. That is slower, but gives the same plan. */
MinkeStatus minke_optimize_with_report(MinkeJob *job, const SearchReport **report);
