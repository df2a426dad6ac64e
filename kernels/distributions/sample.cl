// One sample from a row of backend/ops/distributions.cpp. A NaN parameter gives NaN, if RESULT can
// hold that. With CHECKS, other bad parameters are faults; without, the host has seen them all.

CLARRAY_FLATTEN
void NAME(PARAMETERS ulong key, ulong counter, RESULT* y, const clarray_site* site) {
  LOCAL(stream) own = {key, counter + site->index, 0, 0};
  STREAM = &own;
  const bool has_nan = HAS_NAN, is_refused = (IS_REFUSED) || (has_nan && IS_DISCRETE);
  if (CHECKS && is_refused) clarray_fault(site, CLARRAY_FAULT_DISTRIBUTION, site->index, 0);
#if IS_DISCRETE
  *y = is_refused ? 0 : (SAMPLE);
#else
  *y = is_refused || has_nan ? NAN : (SAMPLE);
#endif
}

#undef STREAM
#undef MOST_TRIES
#undef SMALL_MEAN
#undef FEW_DRAWS
#undef LONGEST_SEARCH
