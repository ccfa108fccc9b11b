/* The hashes by which a host's statistics order strings. See also datum_hash_extended(). */
#pragma once

#include "naucrates/datum/codec.h"

/* Of a string or a uuid. */
uint32_t host_hash_for_statistics(SqlValue value, DatumEncoding encoding);
