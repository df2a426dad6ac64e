// An index into a local or constant array. Out of range, it records a fault and gives zero.
int user_checked_index(long index, int extent, const clarray_site* site) {
  if ((ulong)index < (ulong)extent) return (int)index;
  clarray_fault(site, CLARRAY_FAULT_INDEX, index, extent);
  return 0;
}
